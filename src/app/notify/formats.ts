// An alert as each kind of receiver takes it. Whatever the receiver, the alert's words stay text.
import { basename } from "node:path"
import type { Alert } from "./alert.ts"

export interface LinkedAlert extends Alert {
  /** Opens the session. */
  link?: string
}

interface Post {
  headers: Record<string, string>
  body: string
}

/** A webhook is known by its path, as a server of one's own can have any host. */
export function postFor({ hostname, pathname }: URL, alert: LinkedAlert): Post {
  const isDiscord = /^\/api\/(?:v\d+\/)?webhooks\//.test(pathname)
  if (isDiscord && !pathname.endsWith("/slack")) return json(discord(alert))
  if (isDiscord || hostname === "hooks.slack.com" || /^\/services(?:\/\w+){3}$/.test(pathname))
    return json(slack(alert))
  return pathname.endsWith("/message") ? json(gotify(alert)) : ntfy(alert)
}

/** The title and the message. `notify-send` reads backslashes in a message as escapes, and the desktop takes markup. */
export function argumentsFor(program: string, { title, message }: Alert): string[] {
  return [title, basename(program) === "notify-send" ? withoutMarkup(message).replaceAll("\\", "\\\\") : message]
}

/** A session's page in OpenCode's web app, which knows a server by its address in base64. A login is left out. */
export function sessionLink(app: string, sessionID: string): string {
  const { origin, pathname } = new URL(app)
  const server = origin + pathname.replace(/\/+$/, "")
  return `${server}/server/${Buffer.from(server).toString("base64url")}/session/${encodeURIComponent(sessionID)}`
}

function ntfy({ title, message, link }: LinkedAlert): Post {
  const headers = { Title: headerText(title), "Content-Type": "text/plain; charset=utf-8" }
  return { headers: { ...headers, ...(link && { Click: link }) }, body: message }
}

function slack({ title, message, link }: LinkedAlert): object {
  return { text: withoutMarkup([title, message, link ?? []].flat().join("\n")), mrkdwn: false, unfurl_links: false }
}

/** In a code block, which a space keeps the text from closing. */
function discord({ title, message, link }: LinkedAlert): object {
  const text = `${title}\n${message}`.replace(/``(?=`)/g, "`` ")
  return { content: ["```", text, "```", link ? `<${link}>` : []].flat().join("\n"), allowed_mentions: { parse: [] } }
}

function gotify({ title, message, link }: LinkedAlert): object {
  // Below a priority of 4, Gotify's app makes no sound.
  return { title, message, priority: 5, ...(link && { extras: { "client::notification": { click: { url: link } } } }) }
}

function json(value: object): Post {
  return { headers: { "Content-Type": "application/json" }, body: JSON.stringify(value) }
}

function withoutMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
}

/** A header holds only ASCII. Anything else goes as an encoded word (RFC 2047), which ntfy decodes. */
function headerText(text: string): string {
  return /^[ -~]*$/.test(text) && !text.includes("=?") ? text : `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`
}
