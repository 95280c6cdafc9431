// The option `notify`.
import * as v from "valibot"
import { isFields, quote } from "../../common/loose.ts"
import { DAY_MS } from "../../sessions/session.ts"

const DEFAULT_AFTER_SECONDS = 15
const MOST_SECONDS = DAY_MS / 1000
const WEB_URL = "must be a URL that starts with http:// or https://. It is not used."
const WebURL = v.pipe(v.string(), v.url(), v.regex(/^\s*https?:/i))

/** Each field's schema, and what to say of a value that does not fit. */
const FIELDS = {
  url: [WebURL, WEB_URL],
  command: [
    v.tupleWithRest([v.pipe(v.string(), v.nonEmpty())], v.string()),
    'must be a list of words, such as ["notify-send"]. It is not used.',
  ],
  after: [
    v.pipe(v.number(), v.minValue(0), v.maxValue(MOST_SECONDS)),
    `takes seconds, from 0 to ${MOST_SECONDS}. Using ${DEFAULT_AFTER_SECONDS}.`,
  ],
  link: [WebURL, WEB_URL],
} satisfies Record<keyof NotifySetting, [v.GenericSchema, string]>

export const NOTIFY_FIELDS = Object.keys(FIELDS)

/** For a project's entry, which is often committed: `notify` is that of the entry which it replaces. */
export const INHERIT = "inherit"

export interface NotifySetting {
  url?: string
  command?: string[]
  /** How many seconds an attention must have lasted. */
  after: number
  /** The address of OpenCode's web app. */
  link?: string
}

/** Whatever is usable of the option. A warning never quotes the URL or the command, which may hold a secret. */
export function readNotify(given: unknown, warn: (message: string) => void): NotifySetting | undefined {
  if (given === undefined || given === null || given === false || given === INHERIT) return undefined
  if (!isFields(given) || (given.url === undefined && given.command === undefined)) {
    warn('notify needs a url or a command, such as {"url": "https://ntfy.sh/TOPIC"}. No alerts are sent.')
    return undefined
  }
  const setting: NotifySetting = { after: DEFAULT_AFTER_SECONDS }
  for (const [name, value] of Object.entries(given)) {
    const [schema, advice] = new Map(Object.entries(FIELDS)).get(name) ?? []
    if (!schema) warn(`notify has no field ${quote(name)}. Its fields are ${NOTIFY_FIELDS.join(", ")}.`)
    else if (v.is(schema, value)) Object.assign(setting, { [name]: value })
    else if (value !== undefined) warn(`notify.${name} ${advice}`)
  }
  return setting.url || setting.command ? setting : undefined
}
