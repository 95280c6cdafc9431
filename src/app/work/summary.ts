// What sessions have done, proven, changed and spent. `logbook summary` and the report both draw this.

import { existsSync } from "node:fs"
import { projectOf } from "../../common/project.ts"
import { count, some } from "../../common/words.ts"
import { type Commit, commitsOf } from "../../ledger/commits.ts"
import { Ledger } from "../../ledger/ledger.ts"
import { type Spending, sumOf } from "../../ledger/tally.ts"
import { readContinuation } from "../../plan/continuation.ts"
import { planRows, type TaskRow } from "../../plan/present/row.ts"
import { readPlan } from "../../plan/reader.ts"
import { flawedChecks } from "../../proof/check.ts"
import { rememberingFiles } from "../../proof/code.ts"
import { flawWarning } from "../../proof/present/answer.ts"
import type { TaskProof } from "../../proof/task-proof.ts"
import { tickedByPerson } from "../../proof/ticks.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { isInFolder } from "../../sessions/list.ts"
import type { Session, Unreadable } from "../../sessions/session.ts"
import { projectAndBranch, withSurvey } from "../../sessions/survey.ts"
import { Proofs } from "../proof/proofs.ts"
import { withUnverified } from "../proof/session-proof.ts"
import { observeTasks, type Receipt } from "./receipts.ts"
import { type SessionWork, sessionWork, storedSession, surplus } from "./session-work.ts"
import { factsOf } from "./task-facts.ts"
import { linesTakenOutOfTests, type TakenOut } from "./test-edits.ts"

/** A step that took longer may well have waited for a permission. */
const LONG_STEP_MS = 60_000

export interface TaskSummary extends Receipt {
  row: TaskRow
  doubts: string[]
  /** Only for a task that has or had a check. */
  proof?: TaskProof
  takenOut?: TakenOut
  /** It is done, and not on the agent's word: a person ticked it, or it came ticked from a plan file. */
  tickedByPerson: boolean
}

export interface Summary {
  session: Session
  /** With its subagents. It is the sum of the tasks and `unassigned`. */
  total: Spending
  /** Spent on no task, or on one that has left the plan. */
  unassigned: Spending
  /** In reading order. */
  tasks: TaskSummary[]
  /** From the top of the worktree, sorted. */
  files: string[]
  commits: Commit[]
  /** The agent's last text: a claim, not something that was observed. */
  lastWords: string | null
  /** Sentences that say what is not known, and why. */
  gaps: string[]
}

/** The top-level sessions of a directory's project that were active since then, newest first. */
export function recentSessions(
  directory: string,
  since: number,
  where: Where = {},
): { ids: string[]; unreadable: Unreadable[] } {
  const { root } = projectOf(directory)
  const isInRoot = isInFolder(root)
  return withSurvey(where, ({ catalog }) => {
    const ids = catalog
      .updated(">=", since)
      .filter((row) => !row.parentID && (isInRoot(row.directory) || projectAndBranch(row).project === root))
      .flatMap(({ id }) => (catalog.find(id)?.messages ? id : []))
    return { ids, unreadable: catalog.unreadable }
  })
}

/** It changes nothing, and needs no running host. */
export async function summarise(ids: readonly string[], where: Where = {}): Promise<Summary[]> {
  const proofs = new Proofs(rememberingFiles())
  const summaries: Summary[] = []
  for (const id of ids) summaries.push(await summariseOne(id, where, proofs))
  return summaries
}

async function summariseOne(id: string, where: Where, proofs: Proofs): Promise<Summary> {
  const ledger = new Ledger(id)
  const { session, work } = withSurvey(where, (survey) => {
    const stored = storedSession(survey.catalog, id)
    return { session: survey.session(stored), work: sessionWork(survey.catalog, stored, ledger) }
  })
  const plan = readPlan(id)
  const proof = await proofs.of(plan, session.directory, ledger)
  const observed = observeTasks(plan, ledger, proof)
  const ticked = tickedByPerson(plan.changes)
  const takenOut = await linesTakenOutOfTests(plan, work.steps, session.directory, where)
  const tasks = planRows(plan.tasks, factsOf(observed)).rows.flatMap((row): TaskSummary | [] => {
    const { id } = row.task
    const { receipt, proof } = observed.get(id) ?? {}
    const about = { doubts: row.doubts ?? [], proof, tickedByPerson: ticked.has(id), takenOut: takenOut.get(id) }
    return receipt ? { ...receipt, row, ...about } : []
  })

  const [{ total }, assigned] = [work, sumOf(tasks)]
  const left = (name: keyof Spending) => surplus(total[name], assigned[name])
  return {
    session: withUnverified(session, proof),
    total,
    unassigned: { cost: left("cost"), tokens: left("tokens"), seconds: left("seconds") },
    tasks,
    files: [...new Set(work.steps.flatMap(({ from, files }) => (from ? [] : files.map(({ path }) => path))))].sort(),
    commits: await commitsOf(session.directory, work.stored),
    lastWords: work.stored.findLast(({ sessionID, words }) => sessionID === id && words)?.words ?? null,
    gaps: [
      ...gapsIn(session, work, tasks.length > 0),
      ...[plan.warning, plan.file?.warning, flawWarning(flawedChecks(plan.tasks))].flatMap((warning) => warning ?? []),
    ],
  }
}

function gapsIn(
  { id, source, directory }: Session,
  { steps, unrecorded, total }: SessionWork,
  hasPlan: boolean,
): string[] {
  const unpriced = sumOf(steps.filter(({ cost }) => cost === 0)).tokens
  const sources = [...new Set(steps.flatMap(({ from }) => from ?? []))]
  const continued = readContinuation(id)
  const mayHaveWaited = unrecorded.some(
    ({ calls, startedAt, endedAt = 0 }) => calls.length > 0 && endedAt - startedAt > LONG_STEP_MS,
  )
  const gaps = [
    source === "legacy" && "The old Go OpenCode stored only the session's cost.",
    hasPlan &&
      unrecorded.length > 0 &&
      `Logbook did not record ${count(unrecorded.length, "step")}, whose cost and files belong to no task.`,
    mayHaveWaited && "The working time may include waits for a permission, which OpenCode does not store.",
    steps.some(({ unseenChanges }) => unseenChanges) &&
      "Files that commands changed are not listed: OpenCode takes no snapshots outside git, or with snapshots off.",
    total.cost > 0 &&
      unpriced > 0 &&
      `The cost leaves out ${count(Math.round(unpriced), "token")} of a model with no price.`,
    sources.length > 0 && `The plan was begun in ${some(sources, 3)}. What was spent there is not counted here.`,
    continued !== undefined &&
      `The plan was continued in ${continued.sessionID}. What was done there is not shown here.`,
    !existsSync(directory) && "The session's directory is gone, so its commits are not listed.",
  ]
  return gaps.filter((gap) => gap !== false)
}

/** The public form, for `logbook summary --json`. */
export function summaryJSON({ session, total, unassigned, tasks, files, commits, lastWords }: Summary): object {
  return {
    ...session,
    totalCost: total.cost,
    files,
    commits,
    lastWords,
    unassigned: { cost: unassigned.cost, seconds: unassigned.seconds },
    tasks: tasks.map(({ row, cost, seconds, files, shared, doubts, proof }) => ({
      ...row.task,
      standing: row.standing,
      cost,
      seconds,
      files,
      shared,
      doubts,
      proof: proofJSON(proof),
    })),
  }
}

function proofJSON(proof: TaskProof | undefined): object | null {
  if (!proof?.run) return null
  const { command, exit, at, counts } = proof.run
  return { command, exit, at, changedSince: proof.changedSince, ...(counts && { counts }) }
}
