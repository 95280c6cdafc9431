// A plan's tasks, each with a bar for when it was worked on or blocked, over an axis of time.
import { scaleTime } from "d3-scale"
import { mask } from "../common/secrets.ts"
import { timeText } from "../ledger/words.ts"
import type { Span } from "../plan/history/timeline.ts"
import type { TaskRow } from "../plan/present/row.ts"
import { type Html, html, legend, percent } from "./html.ts"

const DEEPEST = 6
/** As a part of the whole axis. */
const UNSEEN_GAP = 0.001
const TICKS = 4
const MINUTE_MS = 60_000
const DAY_MS = 86_400_000
const BAR_WORDS = { done: "worked on, and finished", in_progress: "worked on, not finished", blocked: "blocked" }

export interface TimelineRow {
  row: TaskRow
  spans: readonly Required<Span>[]
}

/** Without `hasNotes`, the page has the tasks' notes in another place. */
export function taskTimeline(rows: readonly TimelineRow[], hasNotes = false): Html {
  const spans = rows.flatMap(({ spans }) => spans)
  const start = spans.reduce((first, span) => Math.min(first, span.start), Number.POSITIVE_INFINITY)
  const end = spans.reduce((last, span) => Math.max(last, span.end), start + 1000)
  const x = scaleTime([start, end], [0, 100])
  const ticks = spans.length > 0 ? x.ticks(TICKS) : []
  const lines = ticks.map((tick) => html`<u style="left:${percent(x(tick))}"></u>`)
  const kinds = new Set(rows.flatMap(({ row, spans }) => spans.map((span) => barKind(row, span))))

  const items = rows.map(({ row, spans: own }) => {
    const { task, depth, marker, label, spentMs } = row
    const bars = joinClose(own, (end - start) * UNSEEN_GAP).map(
      (span) =>
        html`<i data-status="${barKind(row, span)}" style="left:${percent(x(span.start))};width:${percent(x(span.end) - x(span.start))}"></i>`,
    )
    return html`<li><div class="task" style="--depth:${Math.min(depth, DEEPEST)}">
        <b data-tone="${marker.tone}" role="img" aria-label="${marker.words}">${marker.symbol}</b>
        <div>${!task.group && html`<code class="name">${task.id}</code> `}<span>${mask(label)}</span>${hasNotes && task.note && html`<small>${mask(task.note)}</small>`}</div></div>
      ${spans.length > 0 && html`<span class="track">${lines}${bars}</span>`}
      <span class="spent">${spentMs !== undefined && timeText(spentMs / 1000)}</span></li>`
  })
  if (spans.length === 0) return html`<ul class="timeline untimed">${items}</ul>`

  const format = tickFormat(ticks)
  const markers = new Map(rows.map(({ row: { marker } }) => [marker.words, marker]))
  return html`<ul class="timeline">${items}
    <li class="axis" aria-hidden="true"><span>${ticks.map((tick) => html`<span style="left:${percent(x(tick))}">${format(tick)}</span>`)}</span></li></ul>
    ${legend([
      ...[...markers.values()].map(
        ({ tone, symbol, words }) => [html`<b data-tone="${tone}">${symbol}</b>`, words] as const,
      ),
      ...[...kinds].map((kind) => [html`<i class="bar" data-status="${kind}"></i>`, BAR_WORDS[kind]] as const),
    ])}`
}

/** Each step has a span of its own, and a night has thousands. */
function joinClose(spans: readonly Required<Span>[], gap: number): Required<Span>[] {
  const joined: Required<Span>[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1)
    if (last?.status === span.status && span.start - last.end <= gap) last.end = Math.max(last.end, span.end)
    else joined.push({ ...span })
  }
  return joined
}

function barKind({ task }: TaskRow, span: Span): keyof typeof BAR_WORDS {
  return span.status === "in_progress" && task.status === "done" ? "done" : span.status
}

/** As short as tells the ticks apart. */
function tickFormat([first, second]: Date[]): (tick: Date) => string {
  const step = first && second ? second.getTime() - first.getTime() : 0
  const day = { day: "numeric", month: "short" } as const
  const time = { timeStyle: step < MINUTE_MS ? "medium" : "short" } as const
  const isMidnight = (tick: Date) => tick.getHours() + tick.getMinutes() + tick.getSeconds() === 0
  return (tick) => tick.toLocaleString("en-GB", step >= DAY_MS || isMidnight(tick) ? day : time)
}
