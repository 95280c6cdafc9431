import { isFields, quote } from "../common/loose.ts"

/** The values that each option takes, its default first. */
const CHOICES = {
  enabled: [true, false],
  tasks: [true, false],
  todowrite: [true, false],
  sidebar: [true, false],
  injectEveryRound: [true, false],
  injectAs: ["message", "system"],
  autoContinue: [false, true],
  runCommands: [true, false],
  research: [true, false, "always"],
} as const

export type Options = { [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] }

export interface Settings {
  options: Options
  warnings: string[]
}

export function readOptions(given: unknown): Settings {
  const choices = new Map<string, readonly unknown[]>(Object.entries(CHOICES))
  const options = Object.fromEntries([...choices].map(([name, [fallback]]) => [name, fallback]))
  const warnings: string[] = []
  for (const [name, value] of Object.entries(isFields(given) ? given : {})) {
    const allowed = choices.get(name)
    if (!allowed) warnings.push(`There is no option ${quote(name)}. The options are ${[...choices.keys()].join(", ")}.`)
    else if (allowed.includes(value)) options[name] = value
    else warnings.push(`${name} takes ${allowed.map(quote).join(" or ")}, not ${quote(value)}. Using ${allowed[0]}.`)
  }
  return { options: options as Options, warnings }
}
