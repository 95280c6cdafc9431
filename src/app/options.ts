import { messageOf } from "../common/errors.ts"
import { isFields, quote } from "../common/loose.ts"
import { type Budget, parseBudget } from "../ledger/budget.ts"
import { NOTIFY_FIELDS, type NotifySetting, readNotify } from "./notify/setting.ts"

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

const NAMES = [...Object.keys(CHOICES), "notify", "budget"]

/** What `logbook config` can set: each option, and each field of `notify`. */
export const OPTION_KEYS = NAMES.flatMap((name) =>
  name === "notify" ? NOTIFY_FIELDS.map((field) => `notify.${field}`) : name,
)

export type Options = { [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] }

export interface Settings {
  options: Options
  /** Apart from the other options, as it may hold a secret and is not for the TUI. */
  notify?: NotifySetting
  budget?: Budget
  warnings: string[]
}

export function readOptions(given: unknown): Settings {
  const choices = new Map<string, readonly unknown[]>(Object.entries(CHOICES))
  const options = Object.fromEntries([...choices].map(([name, [fallback]]) => [name, fallback]))
  const warnings: string[] = []
  const { notify: givenNotify, budget: givenBudget, ...others } = isFields(given) ? given : {}
  for (const [name, value] of Object.entries(others)) {
    const allowed = choices.get(name)
    if (!allowed) warnings.push(`There is no option ${quote(name)}. The options are ${NAMES.join(", ")}.`)
    else if (allowed.includes(value)) options[name] = value
    else warnings.push(`${name} takes ${allowed.map(quote).join(" or ")}, not ${quote(value)}. Using ${allowed[0]}.`)
  }
  const warn = (warning: string) => void warnings.push(warning)
  const [notify, budget] = [readNotify(givenNotify, warn), readBudget(givenBudget, warn)]
  return { options: options as Options, ...(notify && { notify }), ...(budget && { budget }), warnings }
}

function readBudget(given: unknown, warn: (message: string) => void): Budget | undefined {
  try {
    return given === undefined || given === null || given === false ? undefined : parseBudget(given)
  } catch (error) {
    warn(`${messageOf(error)} The option budget caps nothing.`)
    return undefined
  }
}
