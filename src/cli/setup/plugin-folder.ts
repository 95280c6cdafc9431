// The folder that `logbook install` lists. It holds a few small files, which lead to a copy of this package.
//
// Its path never changes, so an update edits no config and holds for every project. OpenCode 2 watches and scans all
// of a listed folder, and reloads it when it changes, but does not follow an import into `node_modules`: so a start
// stays quick, and a running service takes an update at once. Each copy has a path of its own, so nothing of an older
// one is served from a module cache, and a host that still runs the last one finds its files.
import { createHash } from "node:crypto"
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { COMMAND_FOLDER, PACKAGE, packageFiles } from "../../app/config/package.ts"
import { fileError } from "../../common/errors.ts"
import { homeFolder, namesIn } from "../../common/files.ts"
import { lockFile } from "../../common/lock.ts"
import { VERSION } from "../../common/version.ts"

/** Holds the listed folder and the copies. */
export function installFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homeFolder(), ".local", "share"), PACKAGE)
}

export function pluginFolder(): string {
  return join(installFolder(), "plugin")
}

/** Makes the listed folder lead to the command's own code, and says whether it led elsewhere. */
export async function writePluginFolder(): Promise<boolean> {
  const files = packageFiles(COMMAND_FOLDER)
  const name = `${VERSION}-${digest(files)}`
  const copies = join(installFolder(), "copies")
  const before = contentOf(join(pluginFolder(), "index.ts"))
  try {
    copy(files, join(copies, name))
  } catch (error) {
    throw fileError(`copy the plugin to ${copies}`, error)
  }

  const changed: boolean[] = []
  for (const [file, content] of Object.entries(listedFiles(`../copies/${name}/node_modules/${PACKAGE}`)))
    changed.push(await replace(file, content))
  if (!before.includes(name)) {
    const stale = namesIn(copies).filter((other) => other !== name && !before.includes(`/${other}/`))
    for (const other of stale) rmSync(join(copies, other), { recursive: true, force: true })
  }
  return changed.includes(true)
}

/** The listed folder's files, in the order of writing. They lead to the package at the relative path `from`. */
export function listedFiles(from: string): Record<string, string> {
  const exports = { ".": "./index.ts", "./tui": "./tui.ts", "./rpc": "./rpc.ts" }
  return {
    "tui.ts": `export { default } from "${from}/tui.ts"\n`,
    "rpc.ts": `export * from "${from}/src/rpc.ts"\n`,
    "index.ts": `export { default } from "${from}/index.ts"\n`,
    "package.json": `${JSON.stringify({ name: PACKAGE, version: VERSION, type: "module", exports }, null, 2)}\n`,
  }
}

/** Writes only the files that are missing, each whole or not at all, so a second run mends one that was cut short. */
function copy(files: ReadonlyMap<string, string>, folder: string): void {
  const draft = join(folder, `draft-${process.pid}`)
  for (const [place, source] of files) {
    const target = join(folder, place)
    if (existsSync(target)) continue
    mkdirSync(dirname(target), { recursive: true })
    copyFileSync(source, draft)
    renameSync(draft, target)
  }
}

async function replace(name: string, content: string): Promise<boolean> {
  const file = join(pluginFolder(), name)
  if (contentOf(file) === content) return false
  using lock = await lockFile(file)
  await lock.replace(content)
  return true
}

/** Two clones of one version may differ, so the files' content counts. */
function digest(files: ReadonlyMap<string, string>): string {
  const hash = createHash("sha256")
  for (const [place, source] of files) hash.update(`${place}\0`).update(readFileSync(source))
  return hash.digest("hex").slice(0, 12)
}

function contentOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : ""
}
