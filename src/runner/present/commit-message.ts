// The message of a job's commit. Each text in it is one masked line behind words of ours, so none can pass for a trailer.
import { mask } from "../../common/secrets.ts"
import { plain, truncate, wrap } from "../../common/text.ts"
import { clip, count } from "../../common/words.ts"
import type { Spent } from "../../ledger/budget.ts"
import { costText } from "../../ledger/words.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import { doubtText } from "../../proof/present/doubt.ts"
import { testsText } from "../../proof/present/run.ts"
import type { JobState } from "../state.ts"
import type { GateRun } from "../steps/checks.ts"
import { TRAILERS } from "../trailers.ts"

const COLUMNS = 72
const ITEM_BYTES = 600

export interface CommitFacts {
  job: Pick<JobState, "title" | "sessions" | "attempts">
  file: string
  done: readonly { task: Task; isChecked: boolean; doubts: readonly Doubt[] }[]
  /** The earlier tasks that it broke, and made pass again. */
  mended: readonly { id: string; doubts: readonly Doubt[] }[]
  /** Why tasks of the job, or of the agent's own making, are not done. */
  leftOpen: readonly string[]
  runs: readonly GateRun[]
  /** Those that are about the whole job. */
  doubts: readonly Doubt[]
  leftOut: readonly string[]
  spent: Spent
}

export function commitMessage(facts: CommitFacts): string {
  const { job, file, done, mended, leftOpen, runs, leftOut, spent } = facts
  const ofTasks = [...done.map(({ task: { id }, doubts }) => ({ id, doubts })), ...mended].flatMap(({ id, doubts }) =>
    doubts.map((doubt) => ({ id, text: doubtText(doubt) })),
  )
  const ofJob = facts.doubts.map(doubtText).filter((text) => !ofTasks.some((each) => each.text === text))
  const paragraphs = [
    truncate(clean(job.title), COLUMNS),
    list(
      "Tasks",
      done.map(({ task: { id, summary }, isChecked }) => `${id} ${summary}${isChecked ? "" : " (no check)"}`),
    ),
    list("Left open", leftOpen),
    list("Checks that passed on this commit's code", runs.map(checkText)),
    list("Doubts", [...ofTasks.map(({ id, text }) => `${id}: ${text}`), ...ofJob]),
    list("Not committed, as it may hold secrets", leftOut),
    `It cost ${costText(spent) ?? "nothing"}, in ${count(job.attempts, "attempt")}.`,
    [
      `${TRAILERS.plan}: ${plain(file)}`,
      ...done.map(({ task }) => `${TRAILERS.task}: ${plain(task.id)}`),
      ...job.sessions.map((id) => `${TRAILERS.session}: ${id}`),
      ...ofJob.map((text) => `${TRAILERS.doubt}: ${clean(text)}`),
    ].join("\n"),
  ]
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`
}

function checkText({ run }: GateRun): string {
  return [`\`${run.command}\``, testsText(run)].filter(Boolean).join(": ")
}

function list(heading: string, items: readonly string[]): string {
  const lines = items.map((item) => `\n- ${wrap(clip(clean(item), ITEM_BYTES), COLUMNS - 2).join("\n  ")}`)
  return items.length > 0 ? `${heading}:${lines.join("")}` : ""
}

function clean(text: string): string {
  return plain(mask(text))
}
