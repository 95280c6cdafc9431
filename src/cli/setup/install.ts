// What `logbook install` and `logbook uninstall` do.

import { isLogbook, readListings } from "../../app/config/listings.ts"
import { configPaths, type Major } from "../../app/config/paths.ts"
import { Refusal } from "../../common/errors.ts"
import { BINARIES, onPath, versionOf } from "../../sessions/program.ts"
import { Configs, type Scope } from "./configs.ts"
import { pluginFolder, writePluginFolder } from "./plugin-folder.ts"

export interface Installed {
  /** The listed folder led to other code before, or to none. */
  isNewCode: boolean
  changed: string[]
  /** The configs that list it here. */
  listedIn: string[]
  isGlobal: boolean
}

/** The versions of OpenCode on PATH, the one that `opencode` starts first. The two can be installed side by side. */
export function hostVersions(): string[] {
  return [...new Set(BINARIES.flatMap((name) => onPath(name) ?? []).flatMap((binary) => versionOf(binary) ?? []))]
}

/** Without `forProject` it updates the entries that apply in `directory`, and adds a global one only if there is none. */
export async function install(majors: readonly Major[], directory: string, forProject: boolean): Promise<Installed> {
  refuseOtherCopies(majors, directory)
  const configs = new Configs(majors, directory)
  configs.takeOver()
  if (forProject && configs.entries("server", "project").length === 0) configs.addForProject()
  if (configs.entries("server").length === 0) configs.add("server", "global")

  const entries = configs.entries("server")
  const isGlobal = entries.some(({ scope }) => scope === "global")
  if (majors.includes(1)) configs.listSidebar(isGlobal && !forProject ? "global" : "project")
  // The folder first: a running OpenCode loads it as soon as a config names it.
  const isNewCode = await writePluginFolder()
  return { isNewCode, changed: await configs.save(), listedIn: entries.map(({ source }) => source), isGlobal }
}

/** `left` are the configs that still list it for `directory`. */
export async function uninstall(
  majors: readonly Major[],
  directory: string,
  scope: Scope,
): Promise<{ changed: string[]; left: string[] }> {
  const configs = new Configs(majors, directory)
  configs.remove([...configs.entries("server", scope), ...configs.entries("terminal", scope)])
  return { changed: await configs.save(), left: configs.entries("server").map(({ source }) => source) }
}

/** These are no entry of a file, so we cannot take them over, and one of ours beside them would be a second. */
function refuseOtherCopies(majors: readonly Major[], directory: string): void {
  const other = majors
    .flatMap((major) => readListings(configPaths(major, directory), directory).server)
    .filter((listing) => isLogbook(listing) && listing.spec !== pluginFolder())
    .find(({ key, source }) => !key || source === "OPENCODE_CONFIG_CONTENT")
  if (other) throw new Refusal(`${other.source} already holds Logbook, as ${other.spec}. Take it out, and try again.`)
}
