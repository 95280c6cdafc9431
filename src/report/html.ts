// Markup is written only through the `html` tag, which escapes everything that is put into it and masks its secrets.
import { mask } from "../common/secrets.ts"

export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[]

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" }
// Control characters, and the overrides that would turn the rest of a line around.
const CONTROLS = /[\u202a-\u202e\u2066-\u2069]|[^\P{Cc}\n\t]/gu

export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(markup.map((part, index) => part.replace(/\n\s+/g, "\n") + render(contents[index])).join(""))
}

function render(content: Content): string {
  if (content instanceof Html) return content.source
  if (content === false || content === undefined) return ""
  if (typeof content === "object") return content.map(render).join("")
  return mask(withoutControls(String(content))).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "")
}

export function withoutControls(text: string): string {
  return text.replace(CONTROLS, "")
}

export function percent(value: number): string {
  return `${Number(value.toFixed(2))}%`
}

export function badge(status: string, words = status.replace("_", " ")): Html {
  return html`<span class="badge" data-status="${status}">${words}</span>`
}

/** Nothing, if it has no content. */
export function section(id: string, title: string, content: Html | false): ReportSection | undefined {
  if (!content) return undefined
  return { id, title, markup: html`<section id="${id}"><h2>${title}</h2>${content}</section>` }
}

export interface ReportSection {
  id: string
  title: string
  markup: Html
}

const TIMES = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" })

export function moment(time: string | number): string {
  return TIMES.format(new Date(time))
}

export function period(from: number, to: number): string {
  return TIMES.formatRange(from, to)
}

/** With a true minus sign, which is as wide as a plus. */
export function minus(change: string): string {
  return change.replace(/^-/, "−")
}

export function card(title: string, figure: Content, below: Content, kind = ""): Html {
  return html`<div class="card ${kind}"><h3>${title}</h3><p class="figure">${figure}</p><p class="below">${below}</p></div>`
}

/** A thin bar with a coloured part for each status, as long as its amount. */
export function shareBar(parts: [status: string, amount: number][]): Html {
  return html`<span class="outcomes">${parts.map(([status, amount]) => amount > 0 && html`<i data-status="${status}" style="flex:${amount}"></i>`)}</span>`
}

/** A chart's key. Each entry is a sample of what is drawn, and what it stands for. */
export function legend(entries: (readonly [sample: Content, meaning: string] | false | undefined)[]): Html {
  return html`<p class="legend">${entries.map((entry) => entry && html`<span>${entry}</span>`)}</p>`
}
