// This package as it lies on disk: its name, its version and the files that it needs to run.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import { fileURLToPath } from "node:url"
import { namesIn } from "../../common/files.ts"
import { foldersDownTo } from "./paths.ts"

export const PACKAGE = "opencode-logbook"
export const COMMAND_FOLDER = dirname(fileURLToPath(new URL("../../../package.json", import.meta.url)))

interface Manifest {
  name?: string
  version?: string
  files?: string[]
  dependencies?: Record<string, string>
}

/** A folder's `package.json`. It is empty if there is none that can be read. */
export function manifestAt(folder: string): Manifest {
  try {
    const { name, version, ...rest } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
    return { ...rest, name: name && String(name), version: version && String(version) }
  } catch {
    return {}
  }
}

/** Each file of a package and of its dependencies, by its place in a fresh `node_modules`. */
export function packageFiles(root: string): Map<string, string> {
  const files = new Map<string, string>()
  const add = (place: string, source: string, names = namesIn(source)): void => {
    for (const name of names.filter((each) => each !== "node_modules")) {
      if (statSync(join(source, name)).isDirectory()) add(join(place, name), join(source, name))
      else files.set(join(place, name), join(source, name))
    }
  }
  for (const [place, source] of layOut(root))
    add(place, source, source === root ? ["package.json", ...(manifestAt(root).files ?? [])] : undefined)
  return files
}

/** Each package's folder, by its place. As npm does, it puts one at the top unless another version is in the way. */
function layOut(root: string): Map<string, string> {
  const placed = new Map([[join(sep, "node_modules", PACKAGE), root]])
  for (const [place, source] of placed) {
    for (const name of Object.keys(manifestAt(source).dependencies ?? {})) {
      const installed = lookUps(name, source).find(existsSync)
      if (!installed) throw new Error(`${source} lacks its dependency ${name}. Install the logbook command again.`)
      const needed = realpathSync(installed)
      const seen = placed.get(lookUps(name, place).find((each) => placed.has(each)) ?? "")
      if (seen !== needed) placed.set(join(seen ? place : sep, "node_modules", name), needed)
    }
  }
  return placed
}

/** Where an import in that folder looks for a package, nearest first. */
function lookUps(name: string, folder: string): string[] {
  return foldersDownTo(folder)
    .toReversed()
    .map((above) => join(above, "node_modules", name))
}
