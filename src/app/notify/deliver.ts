// Sends an alert to the receivers that the option `notify` names.
import { spawn } from "node:child_process"
import { unescape as decode } from "node:querystring"
import { setTimeout as delay } from "node:timers/promises"
import { errorCode } from "../../common/errors.ts"
import { mask } from "../../common/secrets.ts"
import type { Session } from "../../sessions/session.ts"
import type { Alert } from "./alert.ts"
import { argumentsFor, type LinkedAlert, postFor, sessionLink } from "./formats.ts"
import type { NotifySetting } from "./setting.ts"

const TIMEOUT_SECONDS = 20
/** Before each further try, unless the receiver names its own pause. */
const PAUSES_SECONDS = [1, 3, 9]
const LONGEST_PAUSE_SECONDS = 300
/** These say that the alert was not taken, and may be later. After any other failure it may have arrived. */
const PASSING_STATUSES = [429, 502, 503]
const PASSING_CODES = /^(?:ECONNREFUSED|ConnectionRefused|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$/

export interface Delivery {
  /** The URL's host, or the program. The rest may be a secret, as an ntfy topic is. */
  receiver: string
  failure?: string
}

interface Failure {
  reason: string
  mayPass?: boolean
  retryAfterSeconds?: number
}

/** Delivers it, and gives a warning for each receiver that it has not reached. It never rejects. */
export async function send(setting: NotifySetting, alert: Alert, session?: Session): Promise<string[]> {
  const deliveries = await deliver(setting, alert, session, PAUSES_SECONDS)
  return deliveries.flatMap(({ receiver, failure }) =>
    failure ? `Could not send an alert to ${receiver}: ${failure}.` : [],
  )
}

/** Without `pauses` it tries once. It never rejects. */
export function deliver(
  { url, command, link }: NotifySetting,
  words: Alert,
  session?: Session,
  pauses: readonly number[] = [],
): Promise<Delivery[]> {
  const alert = { ...words, link: link && session ? sessionLink(link, session.id) : undefined }
  const outcome = async (receiver: string, attempt: () => Promise<Failure | undefined>): Promise<Delivery> => {
    for (let tries = 0; ; tries++) {
      const failure = await attempt().catch(failureOf)
      const pause = pauses[tries]
      if (!failure?.mayPass || pause === undefined) return { receiver, failure: failure?.reason }
      await delay(Math.min(failure.retryAfterSeconds ?? pause, LONGEST_PAUSE_SECONDS) * 1000)
    }
  }
  return Promise.all([
    ...(url ? [outcome(new URL(url).host, () => post(new URL(url), alert))] : []),
    ...(command ? [outcome(command[0] ?? "", () => run(command, alert, session))] : []),
  ])
}

async function post(url: URL, alert: LinkedAlert): Promise<Failure | undefined> {
  const { headers, body } = postFor(url, alert)
  if (url.username || url.password) {
    // `fetch` takes no URL with a login in it.
    headers.Authorization = `Basic ${Buffer.from(decode(`${url.username}:${url.password}`)).toString("base64")}`
    url.username = url.password = ""
  }
  // A redirect would turn the POST into a GET, which succeeds and delivers nothing.
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal })
  await response.body?.cancel()
  if (response.ok) return undefined
  return {
    reason: `it answered with HTTP ${response.status}`,
    mayPass: PASSING_STATUSES.includes(response.status),
    retryAfterSeconds: Math.max(0, Number(response.headers.get("retry-after"))) || undefined,
  }
}

function run([program = "", ...args]: string[], alert: LinkedAlert, session?: Session): Promise<Failure | undefined> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...args, ...argumentsFor(program, alert)], {
      env: { ...process.env, LOGBOOK_LINK: alert.link },
      stdio: ["pipe", "ignore", "ignore"],
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
      killSignal: "SIGKILL",
      windowsHide: true,
    })
    child.on("error", reject)
    child.on("exit", (code, signal) => resolve(code === 0 ? undefined : { reason: `it exited with ${code ?? signal}` }))
    const json = JSON.stringify(session ?? null, (_, value) => (typeof value === "string" ? mask(value) : value))
    // Most programs do not read it.
    child.stdin.on("error", () => {}).end(`${json}\n`)
  })
}

/** Never the error's own message, which may quote the URL. */
function failureOf(error: Error): Failure {
  if (error.name === "TimeoutError" || error.name === "AbortError")
    return { reason: `it took over ${TIMEOUT_SECONDS} seconds` }
  const code = errorCode(error) ?? errorCode(error.cause) ?? error.name
  if (code === "ENOENT") return { reason: "there is no such program" }
  return { reason: `it could not be reached (${code})`, mayPass: PASSING_CODES.test(code) }
}
