// The option `notify`.
import { isFields, quote } from "../../common/loose.ts"
import { DAY_MS } from "../../sessions/session.ts"

const FIELDS = ["url", "command", "after"]
const DEFAULT_AFTER_SECONDS = 15
const MOST_SECONDS = DAY_MS / 1000

export { FIELDS as NOTIFY_FIELDS }

export interface NotifySetting {
  url?: string
  command?: string[]
  /** How many seconds an attention must have lasted. */
  after: number
}

/** Whatever is usable of the option. A warning never quotes the URL or the command, which may hold a secret. */
export function readNotify(given: unknown, warn: (message: string) => void): NotifySetting | undefined {
  if (given === undefined || given === null || given === false) return undefined
  if (!isFields(given) || (given.url === undefined && given.command === undefined)) {
    warn('notify needs a url or a command, such as {"url": "https://ntfy.sh/TOPIC"}. No alerts are sent.')
    return undefined
  }
  for (const name of Object.keys(given).filter((key) => !FIELDS.includes(key)))
    warn(`notify has no field ${quote(name)}. Its fields are ${FIELDS.join(", ")}.`)

  function field<Value>(name: string, fits: (value: unknown) => value is Value, advice: string): Value | undefined {
    const value = isFields(given) ? given[name] : undefined
    if (fits(value)) return value
    if (value !== undefined) warn(`notify.${name} ${advice}`)
    return undefined
  }
  const url = field("url", isWebURL, "must be a URL that starts with http:// or https://. It is not used.")
  const command = field("command", isCommand, 'must be a list of words, such as ["notify-send"]. It is not used.')
  const after = field("after", isSeconds, `takes seconds, from 0 to ${MOST_SECONDS}. Using ${DEFAULT_AFTER_SECONDS}.`)
  return url || command ? { url, command, after: after ?? DEFAULT_AFTER_SECONDS } : undefined
}

function isWebURL(value: unknown): value is string {
  return typeof value === "string" && URL.canParse(value) && /^https?:$/.test(new URL(value).protocol)
}

function isCommand(value: unknown): value is string[] {
  return Array.isArray(value) && Boolean(value[0]) && value.every((word) => typeof word === "string")
}

function isSeconds(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= MOST_SECONDS
}
