// Will OpenCode load Logbook, once, and with its sidebar?
import { existsSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import type { ConfigPaths, Major } from "./config-paths.ts"
import { type Finding, findingsOf } from "./finding.ts"
import { type Listings, type PluginListing, packageFolder, SCRIPT } from "./listings.ts"
import { COMMAND_FOLDER, PACKAGE } from "./version.ts"

const PLUGIN_ID = "logbook"
const { ok, warning, problem } = findingsOf("plugin")

export interface Setup extends Listings {
  major: Major
  paths: ConfigPaths
}

/** `loaded` is the listing that OpenCode will load Logbook from, with its options. */
export function checkPlugin(setup: Setup): { finding: Finding; loaded?: PluginListing } {
  const { major, server } = setup
  const all = server.filter(isLogbook)
  const listed = all.filter((listing) => !whyIgnored(listing, major))
  const loaded = listed.at(-1)
  if (!loaded) return { finding: (all[0] && whyIgnored(all[0], major)) ?? notListed(setup) }

  const missing = listed.find(({ spec }) => isAbsolute(spec) && !existsSync(spec))
  if (missing)
    return { finding: problem(`${missing.source} lists ${missing.spec}, which does not exist.`, "Correct the path.") }
  const off = major === 2 ? turnedOffBy(server, listed) : undefined
  if (off) return { finding: problem(`"${off.spec}" in ${off.source} turns Logbook off.`, "Remove that entry.") }
  return { finding: checkListedOnce(listed, loaded), loaded }
}

export function checkSidebar({ major, terminal, paths }: Setup, spec: string): Finding {
  const { ok, problem } = findingsOf("tui")
  if (major === 2) return ok("OpenCode 2 loads the sidebar by itself.")
  const listed = terminal.find(
    (listing) =>
      isLogbook(listing) && !whyIgnored(listing, 1) && (!isAbsolute(listing.spec) || existsSync(listing.spec)),
  )
  if (listed) return ok(`The sidebar is listed in ${listed.source}.`)
  const advice = `Add "plugin": [${JSON.stringify(spec)}] to ${join(paths.global, "tui.json")}.`
  return problem("No tui.json lists Logbook, so OpenCode 1 shows no sidebar.", advice)
}

export function isLogbook({ name }: PluginListing): boolean {
  return name.includes(PACKAGE) && !name.startsWith("-")
}

/** Each version passes over some kinds of listing without a word. */
export function whyIgnored({ source, key, spec }: PluginListing, major: Major): Finding | undefined {
  if (major === 1 && key === "plugins")
    return problem(`${source} lists Logbook under "plugins", which OpenCode 1 ignores.`, 'List it under "plugin".')
  if (major === 1 && !key && !SCRIPT.test(spec))
    return problem(
      `Logbook is a folder in ${source}, where OpenCode 1 loads only single files.`,
      `Add "plugin": [${JSON.stringify(spec)}] to opencode.json.`,
    )
  if (major === 2 && key && isAbsolute(spec) && SCRIPT.test(spec))
    return problem(
      `${source} lists the file ${spec}, and OpenCode 2 takes only a folder.`,
      `List ${packageFolder(spec)}.`,
    )
  return undefined
}

function notListed({ major, paths, unread }: Setup): Finding {
  const misplaced = unread.find(isLogbook)
  const entry = `"${major === 1 ? "plugin" : "plugins"}": [${JSON.stringify(misplaced?.spec ?? COMMAND_FOLDER)}]`
  const advice = `Add ${entry} to ${join(paths.global, "opencode.json")}.`
  if (!misplaced) return problem("No config lists Logbook.", advice)
  const variables = ["OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_PROJECT_CONFIG"].filter((name) => process.env[name])
  const where = variables.length > 0 ? `while ${variables.join(" or ")} is set` : "for this directory"
  return problem(`${misplaced.source} lists Logbook, but OpenCode ${major} does not read that file ${where}.`, advice)
}

/** OpenCode 2 goes through the entries in order: `-logbook` turns it off, and a later listing or its id turns it on. */
function turnedOffBy(server: PluginListing[], listed: PluginListing[]): PluginListing | undefined {
  const last = server.findLast(
    (listing) => listed.includes(listing) || [PLUGIN_ID, "*"].includes(listing.spec.replace(/^-/, "")),
  )
  return last?.spec.startsWith("-") ? last : undefined
}

function checkListedOnce(listed: PluginListing[], loaded: PluginListing): Finding {
  const twice = `Logbook is listed more than once: ${listed.map(({ spec, source }) => `${spec} in ${source}`).join(", ")}.`
  if (listed.some(({ spec }) => spec !== loaded.spec)) return problem(twice, "Keep one.")
  if (loaded.options.enabled === false)
    return warning(`"enabled": false in ${loaded.source} turns Logbook off.`, "Remove that option.")
  // Once under each key is how one config serves both versions.
  if (new Set(listed.map(({ key }) => key)).size < listed.length)
    return warning(twice, "Keep one, unless a project needs its own options.")
  return ok(`Logbook is listed once, in ${loaded.source}.`)
}
