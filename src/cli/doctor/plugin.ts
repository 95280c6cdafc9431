// Will OpenCode load Logbook, once, and with its sidebar?
import { existsSync } from "node:fs"
import { isAbsolute } from "node:path"
import { isLogbook, type Listings, type PluginListing, SCRIPT } from "../../app/config/listings.ts"
import type { ConfigPaths, Major } from "../../app/config/paths.ts"
import { type Finding, findingsOf } from "./finding.ts"

const PLUGIN_ID = "logbook"
const INSTALL = "Run `logbook install`."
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
  if (missing) return { finding: problem(`${missing.source} lists ${missing.spec}, which does not exist.`, INSTALL) }
  const off = major === 2 ? turnedOffBy(server, listed) : undefined
  if (off) return { finding: problem(`"${off.spec}" in ${off.source} turns Logbook off.`, "Remove that entry.") }
  return { finding: checkListedOnce(listed, loaded), loaded }
}

export function checkSidebar({ major, terminal }: Setup): Finding {
  const { ok, problem } = findingsOf("tui")
  if (major === 2) return ok("OpenCode 2 loads the sidebar by itself.")
  const listed = terminal.find(
    (listing) =>
      isLogbook(listing) && !whyIgnored(listing, 1) && (!isAbsolute(listing.spec) || existsSync(listing.spec)),
  )
  if (listed) return ok(`The sidebar is listed in ${listed.source}.`)
  return problem("No tui.json lists Logbook, so OpenCode 1 shows no sidebar.", INSTALL)
}

/** Each version passes over some kinds of listing without a word. */
export function whyIgnored({ source, key, spec }: PluginListing, major: Major): Finding | undefined {
  if (major === 1 && key === "plugins")
    return problem(`${source} lists Logbook under "plugins", which OpenCode 1 ignores.`, INSTALL)
  if (major === 1 && !key && !SCRIPT.test(spec))
    return problem(
      `Logbook is a folder in ${source}, where OpenCode 1 loads only single files.`,
      "Move it away, and run `logbook install`.",
    )
  if (major === 2 && key && isAbsolute(spec) && SCRIPT.test(spec))
    return problem(`${source} lists the file ${spec}, and OpenCode 2 takes only a folder.`, INSTALL)
  return undefined
}

function notListed({ major, unread }: Setup): Finding {
  const misplaced = unread.find(isLogbook)
  if (!misplaced) return problem("No config lists Logbook.", INSTALL)
  const variables = ["OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_PROJECT_CONFIG"].filter((name) => process.env[name])
  const where = variables.length > 0 ? `while ${variables.join(" or ")} is set` : "for this directory"
  return problem(`${misplaced.source} lists Logbook, but OpenCode ${major} does not read that file ${where}.`, INSTALL)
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
  if (listed.some(({ spec }) => spec !== loaded.spec)) return problem(twice, INSTALL)
  if (loaded.options.enabled === false)
    return warning(`"enabled": false in ${loaded.source} turns Logbook off.`, "Run `logbook config --unset enabled`.")
  const lost = listed.flatMap(({ options }) => Object.keys(options)).filter((name) => !(name in loaded.options))
  if (lost.length > 0)
    return warning(
      `${twice} Only the last one's options apply, and they lack ${[...new Set(lost)].join(" and ")}.`,
      "Set what this project needs with `logbook config --project`, or run `logbook uninstall --project`.",
    )
  const sources = [...new Set(listed.map(({ source }) => source))]
  return ok(`Logbook is listed ${sources.length > 1 ? "" : "once, "}in ${sources.join(" and ")}.`)
}
