import type { Command } from "commander"
import { type Major, majorOf } from "../../app/config/paths.ts"
import { OPTION_KEYS } from "../../app/options.ts"
import { Refusal } from "../../common/errors.ts"
import { parseJSON } from "../../common/loose.ts"
import { pad, plain } from "../../common/text.ts"
import { examples } from "../options.ts"
import { paint, print, printJSON, warn } from "../output.ts"
import { Configs } from "../setup/configs.ts"
import { hostVersions } from "../setup/install.ts"
import { inline } from "../setup/jsonc.ts"
import { entryInForce, inherits, optionsInForce, optionValue, setOption, unsetOption } from "../setup/options.ts"
import { takesEffect } from "./install.ts"

interface Flags {
  project?: boolean
  unset?: boolean
  json?: boolean
}

const EXAMPLES = examples(
  "logbook config                                   every option, as it holds here",
  "logbook config notify.url https://ntfy.sh/TOPIC",
  `logbook config notify.command '["notify-send"]'`,
  "logbook config --project autoContinue true",
  "logbook config --unset notify",
)

export function addConfig(program: Command): void {
  program
    .command("config")
    .description("read or set the plugin's options")
    .argument("[option]", "such as autoContinue or notify.url")
    .argument("[value]", "JSON, or else text")
    .option("--project", "set it for this project, not for all")
    .option("--unset", "go back to the option's default")
    .option("--json", "print JSON")
    .addHelpText("after", EXAMPLES)
    .action(async (key: string | undefined, value: string | undefined, flags: Flags) => {
      if (flags.unset && (key === undefined || value !== undefined))
        throw new Refusal("--unset takes an option and no value, as in `logbook config --unset notify`.")
      const major = majorOf(hostVersions()[0])
      const configs = new Configs([major], process.cwd())
      if (key === undefined) printAll(configs, flags)
      else if (value === undefined && !flags.unset) printOne(configs, key, flags)
      else await change(configs, major, key, value, flags)
    })
}

function printAll(configs: Configs, { json }: Flags): void {
  const [options, { source }] = [optionsInForce(configs), entryInForce(configs)]
  const values = OPTION_KEYS.map((key) => optionValue(options, key))
  if (json) printJSON(Object.fromEntries(values.map(({ key, value }) => [key, value])))
  else {
    const width = Math.max(...OPTION_KEYS.map((key) => key.length)) + 2
    const lines = values.map(({ key, value, isSet }) => {
      const line = pad(key, width) + (value === null ? "not set" : asTyped(value))
      return isSet ? line : paint("dim", value === null ? line : `${line} (default)`)
    })
    print([...lines, "", `From ${plain(source)}`])
  }
}

function printOne(configs: Configs, key: string, { json }: Flags): void {
  const { value } = optionValue(optionsInForce(configs), key)
  if (json) printJSON(value)
  else if (value !== null) print(asTyped(value))
}

/** Without `typed` it unsets. */
async function change(
  configs: Configs,
  major: Major,
  key: string,
  typed: string | undefined,
  { project, json }: Flags,
) {
  const inForce = entryInForce(configs)
  if (project && inForce.scope !== "project") configs.addForProject()
  // An installation for one project has no global entry.
  const scope = !project && configs.entries("server", "global").length > 0 ? "global" : entryInForce(configs).scope
  const entries = configs.entries("server", scope)
  for (const entry of entries) {
    if (typed === undefined) unsetOption(entry, key)
    else setOption(entry, key, parseJSON(typed) ?? typed)
  }
  const changed = await configs.save()

  const did = typed === undefined ? "Unset" : "Set"
  if (json) printJSON({ changed })
  else if (changed.length === 0) print("Nothing changed.")
  else print([`${did} ${plain(key)} in ${plain(changed.join(" and "))}`, takesEffect([major])])
  if (entryInForce(configs).scope !== scope && !inherits(inForce, key))
    warn(`${inForce.source} has options of its own, which hold here. Add --project to change those.`)
}

function asTyped(value: unknown): string {
  return plain(typeof value === "string" ? value : inline(value))
}
