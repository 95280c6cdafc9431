import { isFields, quote } from "../common/loose.ts"
import { type NotifySetting, readNotify } from "./notify/setting.ts"

/** The values that each option takes, its default first. */
const CHOICES = {
  enabled: [true, false],
  tasks: [true, false],
  todowrite: [true, false],
  sidebar: [true, false],
  injectEveryRound: [true, false],
  injectAs: ["message", "system"],
  autoContinue: [false, true],
  handoff: [true, false],
  runCommands: ["auto", true, false],
  research: [true, false, "always"],
} as const

export type Options = { [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] }

export interface Settings {
  options: Options
  /** Apart from the other options, as it may hold a secret and is not for the TUI. */
  notify?: NotifySetting
  warnings: string[]
}

export function readOptions(given: unknown): Settings {
  const choices = new Map<string, readonly unknown[]>(Object.entries(CHOICES))
  const options = Object.fromEntries([...choices].map(([name, [fallback]]) => [name, fallback]))
  const warnings: string[] = []
  const { notify: givenNotify, ...others } = isFields(given) ? given : {}
  for (const [name, value] of Object.entries(others)) {
    const allowed = choices.get(name)
    if (!allowed)
      warnings.push(`There is no option ${quote(name)}. The options are ${[...choices.keys(), "notify"].join(", ")}.`)
    else if (allowed.includes(value)) options[name] = value
    else warnings.push(`${name} takes ${allowed.map(quote).join(" or ")}, not ${quote(value)}. Using ${allowed[0]}.`)
  }
  const notify = readNotify(givenNotify, (warning) => warnings.push(warning))
  return { options: options as Options, ...(notify && { notify }), warnings }
}
