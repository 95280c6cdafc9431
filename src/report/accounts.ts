// What came of each plan. It lays out the same outline as `logbook summary`, and adds patches and a timeline.
import type { Account } from "../app/account/account.ts"
import { countedTasks, headline, type Item, isOneSessions, type Section, sections } from "../app/account/outline.ts"
import { spansOf } from "../app/account/spans.ts"
import { mask } from "../common/secrets.ts"
import { count } from "../common/words.ts"
import { sumOf } from "../ledger/tally.ts"
import { costText, spendingTexts } from "../ledger/words.ts"
import type { Standing } from "../plan/model/task.ts"
import { joined } from "../research/present/phrases.ts"
import { badge, type Content, card, type Html, html, period, shareBar } from "./html.ts"
import { markdownHTML } from "./markdown.ts"
import { Patches } from "./patches.ts"
import { taskTimeline } from "./timeline.ts"

const LONGEST_WORDS = 4000
/** A longer list of files, commits or sessions is folded. */
const MOST_UNFOLDED = 10
const MOST_FOLDED = 1000

/** The cards at the top, for all the plans together. */
export function workCards(accounts: readonly Account[]): Html {
  const tasks = countedTasks(accounts.flatMap(({ tasks }) => tasks))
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
  const files = new Set(accounts.flatMap((account) => account.files)).size
  const commits = new Set(accounts.flatMap((account) => account.commits.map(({ hash }) => hash))).size
  const total = sumOf(accounts.map((account) => account.total))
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

export async function accountPanels(accounts: readonly Account[]): Promise<Html | false> {
  const patches = new Patches()
  const panels: Html[] = []
  for (const account of accounts) panels.push(accountPanel(account, await patches.of(account)))
  return panels.length > 0 && html`${panels}`
}

function accountPanel(account: Account, patches: ReadonlyMap<string, Html>): Html {
  const { title, file, branch, sessions } = account
  const session = isOneSessions(account) ? sessions[0]?.session : undefined
  const times = sessions.flatMap(({ createdAt, updatedAt }) => [Date.parse(createdAt), Date.parse(updatedAt)])
  const when = times.length > 0 && period(Math.min(...times), Math.max(...times))
  const state =
    session && session.state !== "idle" && badge(session.state, session.state + (session.confirmed ? "" : "?"))
  const about = [file !== title && file, when, branch ?? undefined, session?.id ?? count(sessions.length, "session")]
  return html`<article class="panel session">
    <header><h3>${mask(title) || "(untitled)"} ${state}</h3>
      <p>${headline(account).join(" · ")}</p>
      <p class="quiet">${joined(" · ", ...about)}</p></header>
    ${sections(account, mask).map((section) => part(section, patches))}${timelinePart(account)}${lastWordsPart(account)}
  </article>`
}

function part({ title, kind, items, remarks = [] }: Section, patches: ReadonlyMap<string, Html>): Html {
  const isFolded = kind && kind !== "urgent" && items.length > MOST_UNFOLDED
  const shown = isFolded ? items.slice(0, MOST_FOLDED) : items
  const more = shown.length < items.length && item({ text: `and ${items.length - shown.length} more` })
  const list = html`<ul class="items">${shown.map((each) => item(each, each.marker && patches.get(each.name ?? "")))}${more}</ul>`
  return html`<div class="part${kind === "urgent" && " urgent"}"><h4>${title}</h4>
    ${remarks.map((remark) => html`<small class="remark">${withCode(remark)}</small>`)}
    ${isFolded ? html`<details class="list"><summary>${count(items.length, kind.slice(0, -1))}</summary>${list}</details>` : list}</div>`
}

function item({ marker, name, text, aside, by, details = [] }: Item, patch?: Html): Html {
  const figures = joined(" · ", aside, by)
  return html`<li${marker && html` data-task="${name}"`}>${marker && html`<b data-tone="${marker.tone}" role="img" aria-label="${marker.words}">${marker.symbol}</b>`}
    <div>${name && html`<code class="name">${name}</code> `}${withCode(text)}${details.map((detail) => html`<small>${withCode(detail)}</small>`)}</div>
    ${figures && html`<span class="quiet aside">${figures}</span>`}${patch}</li>`
}

/** The outline marks code with backticks. */
function withCode(text: string): Content {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? html`<code>${piece}</code>` : piece))
}

function timelinePart(account: Account): Html | false {
  const spans = spansOf(account)
  const rows = account.tasks.map(({ row }) => ({ row, spans: spans.get(row.task.id) ?? [] }))
  return (
    rows.some(({ spans }) => spans.length > 0) && html`<div class="part"><h4>Timeline</h4>${taskTimeline(rows)}</div>`
  )
}

/** The latest session's stand open. An earlier one's may hold a caveat that nobody has repeated since. */
function lastWordsPart({ sessions }: Account): Html | false {
  const quotes = sessions.toReversed().flatMap(({ title, lastWords }, index) => {
    if (!lastWords) return []
    const masked = mask(lastWords)
    const words = masked.length > LONGEST_WORDS ? `${masked.slice(0, LONGEST_WORDS)}…` : masked
    const quote = html`<blockquote class="words">${markdownHTML(words)}</blockquote>`
    return index === 0 ? quote : html`<details><summary>Earlier, in “${mask(title)}”</summary>${quote}</details>`
  })
  return quotes.length > 0 && html`<div class="part"><h4>The agent's last words</h4>${quotes}</div>`
}
