// What sessions did. It lays out the same outline as `logbook summary`, and adds a timeline.
import type { Summary } from "../app/work/summary.ts"
import { headline, type Item, type Section, sections } from "../app/work/summary-outline.ts"
import { endedSpans } from "../app/work/task-facts.ts"
import { count } from "../common/words.ts"
import { sumOf } from "../ledger/tally.ts"
import { costText, spendingTexts } from "../ledger/words.ts"
import type { Standing } from "../plan/model/task.ts"
import { readPlan } from "../plan/reader.ts"
import { joined } from "../research/present/phrases.ts"
import { badge, type Content, card, type Html, html, period, shareBar } from "./html.ts"
import { taskTimeline } from "./timeline.ts"

const LONGEST_WORDS = 4000

/** The cards at the top, for all the sessions together. */
export function workCards(summaries: readonly Summary[]): Html {
  const tasks = summaries.flatMap(({ tasks }) => tasks).filter(({ row }) => !row.task.group)
  const having = (...statuses: string[]) => tasks.filter(({ row }) => statuses.includes(row.task.status)).length
  const standing = (wanted: Standing) => tasks.filter(({ row }) => row.standing === wanted).length
  const parts: [status: string, amount: number, words: string][] = [
    ["done", standing("proven"), "proven by a check"],
    ["passed_earlier", standing("passed_earlier"), "passed earlier"],
    ["claimed", standing("claimed"), "done with no proof"],
    ["failure", standing("failing"), "done but failing"],
    ["blocked", having("blocked"), "blocked"],
    ["in_progress", having("in_progress", "pending"), "still open"],
    ["cancelled", having("cancelled"), "cancelled"],
  ]
  const doubts = tasks.flatMap((task) => task.doubts).length
  const files = new Set(summaries.flatMap((summary) => summary.files)).size
  const commits = new Set(summaries.flatMap((summary) => summary.commits.map(({ hash }) => hash))).size
  const total = sumOf(summaries.map((summary) => summary.total))
  const [time] = spendingTexts({ ...total, cost: 0, tokens: 0 })
  const states = [
    shareBar(parts.map(([status, amount]) => [status, amount])),
    parts.flatMap(([, amount, words]) => (amount > 0 ? `${amount} ${words}` : [])).join(", "),
  ]
  return html`<div class="cards">
    ${tasks.length > 0 && card("Tasks done", `${having("done")} of ${tasks.length}`, states, "wide-card")}
    ${doubts > 0 && card("Doubts", doubts, "about tasks that are done", "urgent")}
    ${card("Files changed", files, count(commits, "commit"))}
    ${card("Spent", costText(total) ?? "–", time && `${time} of work`)}</div>`
}

export function sessionSummaries(summaries: readonly Summary[]): Html | false {
  return summaries.length > 0 && html`${summaries.map(sessionSummary)}`
}

function sessionSummary(summary: Summary): Html {
  const { session, lastWords } = summary
  const when = period(Date.parse(session.createdAt), Date.parse(session.updatedAt))
  const words =
    lastWords && lastWords.length > LONGEST_WORDS ? `${lastWords.slice(0, LONGEST_WORDS)}…` : (lastWords ?? "")
  return html`<article class="panel session">
    <header><h3>${session.title || "(untitled)"} ${session.state !== "idle" && badge(session.state, `${session.state}${session.confirmed ? "" : "?"}`)}</h3>
      <p>${headline(summary).join(" · ")}</p>
      <p class="quiet">${joined(" · ", when, session.branch ?? undefined, session.id)}</p></header>
    ${sections(summary).map(part)}${timelinePart(summary)}
    ${words && html`<div class="part"><h4>The agent's last words</h4><blockquote>${words}</blockquote></div>`}
  </article>`
}

function part({ title, urgent, items }: Section): Html {
  return html`<div class="part${urgent && " urgent"}"><h4>${title}</h4><ul class="items">${items.map(item)}</ul></div>`
}

function item({ marker, name, text, aside, details = [] }: Item): Html {
  return html`<li>${marker && html`<b data-tone="${marker.tone}" role="img" aria-label="${marker.words}">${marker.symbol}</b>`}
    <div>${name && html`<code class="name">${name}</code> `}${withCode(text)}${details.map((detail) => html`<small>${withCode(detail)}</small>`)}</div>
    ${aside && html`<span class="quiet aside">${aside}</span>`}</li>`
}

/** The outline marks code with backticks. */
function withCode(text: string): Content {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? html`<code>${piece}</code>` : piece))
}

function timelinePart({ session, tasks }: Summary): Html | false {
  const spans = endedSpans(readPlan(session.id).changes)
  const rows = tasks.map(({ row }) => ({ row, spans: spans.get(row.task.id) ?? [] }))
  return spans.size > 0 && html`<div class="part"><h4>Timeline</h4>${taskTimeline(rows)}</div>`
}
