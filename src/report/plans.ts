// The plans of sessions that did research and have no summary on the page, each with a timeline of its tasks.

import { workSpans } from "../app/account/spans.ts"
import { endedSpans, readTaskFacts } from "../app/work/task-facts.ts"
import { Refusal } from "../common/errors.ts"
import { Ledger } from "../ledger/ledger.ts"
import { stepsIn } from "../ledger/steps.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { diff } from "../plan/history/diff.ts"
import type { Change } from "../plan/history/history.ts"
import { taskKeys } from "../plan/history/identity.ts"
import { readTodos } from "../plan/input/read-edit.ts"
import type { Task } from "../plan/model/task.ts"
import type { Plan } from "../plan/plan.ts"
import { planRows } from "../plan/present/row.ts"
import { readPlan } from "../plan/reader.ts"
import { readProgress } from "../research/journal/progress.ts"
import { type Html, html } from "./html.ts"
import { taskTimeline } from "./timeline.ts"

const MOST_PLANS = 5

type Past = Pick<Plan, "tasks" | "changes">

/** The latest of `sessionIDs` comes last. */
export async function plans(directory: string, sessionIDs: readonly string[]): Promise<Html | false> {
  const panels: Html[] = []
  for (const sessionID of sessionIDs.toReversed()) {
    const stored = readPlan(sessionID)
    const past = stored.tasks.length || stored.changes.length ? stored : fromJournal(directory, sessionID)
    if (past.tasks.length) panels.push(await panel(sessionID, past))
    if (panels.length === MOST_PLANS) break
  }
  return panels.length > 0 && html`${panels}`
}

/** For a session of another machine or another plugin, the journal's `progress` events are all that there is. */
function fromJournal(directory: string, sessionID: string): Past {
  const past = { tasks: [] as Task[], changes: [] as Change[] }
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

async function panel(sessionID: string, { tasks, changes }: Past): Promise<Html> {
  const plan = planRows(tasks, await readTaskFacts(sessionID, { tasks, changes }, undefined))
  const [keys, worked, marked] = [taskKeys(changes), workSpans(stepsIn(new Ledger(sessionID))), endedSpans(changes)]
  // Without a ledger, the times of the marks are all that there is.
  const spansOf = (id: string) => [
    ...(worked.get(keys.get(id) ?? "") ?? []),
    ...(marked.get(id) ?? []).filter(({ status }) => worked.size === 0 || status === "blocked"),
  ]
  return html`<div class="panel plan"><header><h3>${plan.done} of ${plan.total} done</h3><p class="quiet">${sessionID}</p></header>
    ${taskTimeline(
      plan.rows.map((row) => ({ row, spans: spansOf(row.task.id) })),
      true,
    )}</div>`
}
