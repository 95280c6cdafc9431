// The plans of the sessions that did the research, each with a timeline of its tasks.
import { endedSpans, taskFacts } from "../app/task-facts.ts"
import { Refusal } from "../common/errors.ts"
import { duration } from "../common/words.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { diff } from "../plan/history/diff.ts"
import type { Change } from "../plan/history/history.ts"
import type { Span } from "../plan/history/timeline.ts"
import { readTodos } from "../plan/input/read-edit.ts"
import type { Task } from "../plan/model/task.ts"
import { planRows } from "../plan/present/row.ts"
import { readHistory, readPlan } from "../plan/store/peek.ts"
import { readProgress } from "../research/journal/progress.ts"
import type { Notebook } from "../research/notebook/notebook.ts"
import { joined } from "../research/present/phrases.ts"
import { type Html, html, percent, period } from "./html.ts"

const MOST_PLANS = 5
const DEEPEST = 6

interface Past {
  tasks: Task[]
  changes: Change[]
}

export function plans(directory: string, { sessions }: Notebook): Html | false {
  const panels: Html[] = []
  for (const sessionID of [...sessions.keys()].reverse()) {
    const stored = { tasks: readPlan(sessionID).tasks, changes: readHistory(sessionID) }
    const past = stored.tasks.length || stored.changes.length ? stored : fromJournal(directory, sessionID)
    if (past.tasks.length) panels.push(panel(sessionID, past))
    if (panels.length === MOST_PLANS) break
  }
  return panels.length > 0 && html`${panels}`
}

/** For a session of another machine or another plugin, the journal's `progress` events are all that there is. */
function fromJournal(directory: string, sessionID: string): Past {
  const past: Past = { tasks: [], changes: [] }
  for (const [revision, { ts, todos }] of readProgress(directory, sessionID).entries()) {
    try {
      const { tasks } = applyEdit(past.tasks, readTodos({ todos }))
      past.changes.push({ ...diff(past.tasks, tasks), revision: revision + 1, at: ts, by: "agent" })
      past.tasks = tasks
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }
  return past
}

function panel(sessionID: string, { tasks, changes }: Past): Html {
  const plan = planRows(tasks, taskFacts(changes))
  const spans = endedSpans(changes)
  const end = [...spans.values()].flat().reduce((latest, span) => Math.max(latest, span.end), 0)
  const start = tasks.reduce((first, { id }) => Math.min(first, spans.get(id)?.[0]?.start ?? first), end)
  const share = (ms: number) => percent((ms / Math.max(1, end - start)) * 100)
  const bar = (task: Task, span: Required<Span>) =>
    html`<i data-status="${span.status === "in_progress" && task.status === "done" ? "done" : span.status}"
      style="left:${share(span.start - start)};width:${share(span.end - span.start)}"></i>`
  const rows = plan.rows.map(({ task, depth, marker, label, spentMs }) => {
    const own = spans.get(task.id) ?? []
    return html`<li><span class="task" style="--depth:${Math.min(depth, DEEPEST)}">
        <b data-status="${task.status}" role="img" aria-label="${marker.words}">${marker.symbol}</b>
        <span>${label}${task.note && html`<small>${task.note}</small>`}</span></span>
      <span class="track">${own.map((span) => bar(task, span))}</span><span class="spent">${spentMs !== undefined && duration(spentMs)}</span></li>`
  })
  return html`<div class="panel plan"><header><h3>${plan.done} of ${plan.total} done</h3>
    <span class="quiet">${joined(" · ", end > start && period(start, end), sessionID)}</span></header><ul>${rows}</ul></div>`
}
