// Sends an alert to the receivers that the option `notify` names.
import { spawn } from "node:child_process"
import { unescape as decode } from "node:querystring"
import { errorCode } from "../../common/errors.ts"
import type { Session } from "../../sessions/session.ts"
import type { Alert } from "./alert.ts"
import type { NotifySetting } from "./setting.ts"

const TIMEOUT_SECONDS = 20

export interface Delivery {
  /** The URL's host, or the program. The rest may be a secret, as an ntfy topic is. */
  receiver: string
  failure?: string
}

/** It never rejects. */
export function deliver({ url, command }: NotifySetting, alert: Alert, session?: Session): Promise<Delivery[]> {
  const outcome = (receiver: string, sending: Promise<string | undefined>) =>
    sending.catch(reasonOf).then((failure) => ({ receiver, failure }))
  return Promise.all([
    ...(url ? [outcome(new URL(url).host, post(new URL(url), alert))] : []),
    ...(command ? [outcome(command[0] ?? "", run(command, alert, session))] : []),
  ])
}

async function post(url: URL, { title, message }: Alert): Promise<string | undefined> {
  const headers = new Headers({ Title: headerText(title), "Content-Type": "text/plain; charset=utf-8" })
  if (url.username || url.password) {
    // `fetch` takes no URL with a login in it.
    headers.set("Authorization", `Basic ${Buffer.from(decode(`${url.username}:${url.password}`)).toString("base64")}`)
    url.username = url.password = ""
  }
  // A redirect would turn the POST into a GET, which succeeds and delivers nothing.
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  const response = await fetch(url, { method: "POST", headers, body: message, redirect: "manual", signal })
  await response.body?.cancel()
  return response.ok ? undefined : `it answered with HTTP ${response.status}`
}

/** A header holds only ASCII. Anything else goes as an encoded word (RFC 2047), which ntfy decodes. */
function headerText(text: string): string {
  return /^[ -~]*$/.test(text) && !text.includes("=?") ? text : `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`
}

function run([program = "", ...args]: string[], alert: Alert, session?: Session): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...args, alert.title, alert.message], {
      stdio: ["pipe", "ignore", "ignore"],
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
      killSignal: "SIGKILL",
      windowsHide: true,
    })
    child.on("error", reject)
    child.on("exit", (code, signal) => resolve(code === 0 ? undefined : `it exited with ${code ?? signal}`))
    // Most programs do not read it.
    child.stdin.on("error", () => {}).end(`${JSON.stringify(session ?? null)}\n`)
  })
}

/** Never the error's own message, which may quote the URL. */
function reasonOf(error: Error): string {
  if (error.name === "TimeoutError" || error.name === "AbortError") return `it took over ${TIMEOUT_SECONDS} seconds`
  const code = errorCode(error) ?? errorCode(error.cause) ?? error.name
  return code === "ENOENT" ? "there is no such program" : `it could not be reached (${code})`
}
