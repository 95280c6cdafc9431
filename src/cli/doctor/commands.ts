// Does Logbook run checks and experiments itself here, or observe the agent's own commands, and why?

import { isLogbook, type PluginListing } from "../../app/config/listings.ts"
import { readOptions } from "../../app/options.ts"
import { some } from "../../common/words.ts"
import { type Finding, findingsOf } from "./finding.ts"
import { type Setup, whyIgnored } from "./plugin.ts"

const { ok, warning } = findingsOf("commands")
const RUNS = "Logbook runs checks and experiments itself"
const OBSERVES = "The agent runs checks and experiments, and Logbook observes them"
/** Entries that load nothing: they turn plugins off, or name ours or those that are built in. */
const SWITCH = /^(-|\*$|logbook$|opencode\.)/

export function checkCommands({ major, server }: Setup, loaded: PluginListing): Finding {
  if (major === 1) return ok(`${OBSERVES}: OpenCode 1 lets no plugin run a command under your permissions.`)
  const { runCommands } = readOptions(loaded.options).options
  if (runCommands === false) return ok(`${OBSERVES}: ${loaded.source} sets runCommands to false.`)

  const others = server.filter((each) => !isLogbook(each) && !SWITCH.test(each.spec) && !whyIgnored(each, major))
  if (others.length === 0) return ok(`${RUNS}: no other plugin is listed that could guard the shell.`)
  const names = some([...new Set(others.map(({ name }) => name))], 5)
  if (runCommands === true)
    return warning(
      `${RUNS}, as ${loaded.source} sets runCommands to true. A guard on the shell in ${names} would not see them.`,
      "Unless no other plugin guards commands, run `logbook config --unset runCommands`.",
    )
  return ok(`${OBSERVES}: ${names} may guard the shell. That holds while OpenCode has loaded such a plugin.`)
}
