// The flag `--since`, which picks a project's recent sessions.
import { InvalidArgumentError, Option } from "commander"

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }
export const USUAL_AGE = "1d"

export function sinceOption(): Option {
  const description = `the sessions that were active in the last 30m, 12h, 3d or 2w (default: ${USUAL_AGE})`
  return new Option("--since <age>", description).argParser((text) => {
    if (milliseconds(text) > 0) return text
    throw new InvalidArgumentError("Give a number and a unit, such as 30m, 12h, 3d or 2w.")
  })
}

/** The time that lies this far back, in ms since 1970. */
export function timeAgo(age: string): number {
  return Date.now() - milliseconds(age)
}

/** NaN for anything but a number and a unit. */
function milliseconds(age: string): number {
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?) ?([smhdw])$/.exec(age) ?? []
  return Number(amount) * Number(UNIT_SECONDS[unit]) * 1000
}
