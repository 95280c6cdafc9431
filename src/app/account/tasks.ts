// Each task of a plan once. Its receipt is the sum of all parts, and one part answers for its status, proof and doubts.
import { join } from "node:path"
import { groupBy } from "../../common/group-by.ts"
import { emptyTally, type Tally, talliesOf } from "../../ledger/tally.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { isOpen, patched, type Task } from "../../plan/model/task.ts"
import { settleGroups } from "../../plan/model/tree.ts"
import { planRows, type TaskRow } from "../../plan/present/row.ts"
import { checkHistories } from "../../proof/check-history.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import type { TaskProof } from "../../proof/task-proof.ts"
import { ticksIn } from "../../proof/ticks.ts"
import { isRunning } from "../../sessions/session.ts"
import type { Proofs } from "../proof/proofs.ts"
import { observeTasks, type Receipt, receiptOf } from "../work/receipts.ts"
import { factsOf } from "../work/task-facts.ts"
import type { PlanCommit } from "./commits.ts"
import type { Part } from "./parts.ts"
import type { TakenOut } from "./test-edits.ts"

export interface AccountTask extends Receipt {
  row: TaskRow
  doubts: string[]
  /** Only for a task that has or had a check. */
  proof?: TaskProof
  takenOut?: TakenOut
  /** It is done, and not on an agent's word: a person ticked it, or it came ticked from a plan file. */
  tickedByPerson: boolean
  /** The ids of those that worked on it, oldest first. */
  sessions: string[]
  /** It is open here, though a session has finished it: in another worktree, or in a job that was not merged. */
  isDoneElsewhere: boolean
}

/** The plan that an account is of, and where its present code is. */
export interface Subject {
  tasks: readonly Task[]
  /** Of its file. */
  path?: string
  directory: string
  /** The top of the checkout that holds `directory`. */
  worktree: string
}

interface Judged {
  proof?: TaskProof
  doubts: Doubt[]
  isAgents?: boolean
}

/** In reading order. `parts` are oldest first. */
export async function accountTasks(
  subject: Subject,
  parts: readonly Part[],
  proofs: Proofs,
  commits: readonly PlanCommit[],
): Promise<AccountTask[]> {
  const tallies = new Map(parts.map((part) => [part, talliesOf(part.steps)]))
  const answering = new Map(subject.tasks.map((task) => [task.id, answeringPart(task, tallies)]))
  const tasks = settleGroups(subject.tasks.map((task) => withOwnDetails(task, answering.get(task.id))))
  const judged = new Map<string, Judged>()
  for (const [part, own] of groupBy(tasks, ({ id }) => answering.get(id))) {
    const all = await (part ? judgeBy(part, own, subject, proofs) : judgeAlone(own, subject, proofs))
    for (const [id, each] of all) judged.set(id, each)
  }
  for (const { tasks: ids = [], doubts = [] } of commits) {
    const ofGate = doubts.map((text): Doubt => ({ kind: "of_gate", text }))
    for (const id of ids) judged.set(id, { ...judged.get(id), doubts: [...(judged.get(id)?.doubts ?? []), ...ofGate] })
  }

  const sums = talliesOf(parts.flatMap(({ steps }) => steps))
  const observed = new Map(
    tasks.map(({ id }) => [id, { doubts: [], ...judged.get(id), receipt: receiptOf(sums.get(id) ?? emptyTally()) }]),
  )
  return planRows(tasks, factsOf(observed)).rows.flatMap((row): AccountTask | [] => {
    const { id, status } = row.task
    const { receipt, proof, isAgents } = observed.get(id) ?? {}
    const answers = answering.get(id)
    const workers = parts.filter((part) => hasWork(tallies.get(part)?.get(id)) || (part === answers && isAgents))
    const about = {
      doubts: row.doubts ?? [],
      tickedByPerson: status === "done" && !isAgents,
      sessions: [...new Set(workers.map(({ share }) => share.id))],
      isDoneElsewhere: isOpen(row.task) && answers?.pairs.get(id)?.status === "done",
    }
    return receipt ? { ...receipt, row, proof, ...about } : []
  })
}

function hasWork(tally: Tally | undefined): boolean {
  return tally !== undefined && tally.cost + tally.tokens + tally.seconds + tally.files.size > 0
}

/** For a done task the part that finished it; else the last that changed it, worked on it, or saw it ticked. */
function answeringPart(task: Task, tallies: ReadonlyMap<Part, ReadonlyMap<string, Tally>>): Part | undefined {
  let best: { part: Part; rank: string } | undefined
  for (const [part, tally] of tallies) {
    const own = part.pairs.get(task.id)
    if (!own) continue
    const touchedAt = part.touchedAt.get(own.id) ?? ""
    const sawTick = task.status === "done" && own.status === "done"
    const [finished, worked] = [sawTick && touchedAt !== "", hasWork(tally.get(task.id))]
    if (!touchedAt && !worked && !sawTick && own !== task) continue
    const rank = [Number(finished), Number(touchedAt !== ""), touchedAt, Number(worked)].join()
    if (!best || rank >= best.rank) best = { part, rank }
  }
  return best?.part
}

/** The plan says what is done. A session adds what no file holds: other statuses, a note, and its agent's check. */
function withOwnDetails(task: Task, part: Part | undefined): Task {
  const own = part?.pairs.get(task.id)
  if (!part || !own || own === task) return task
  const { session, jobOf } = part.share
  const mayGoOn = session !== undefined && (!jobOf || isRunning(session.state))
  const isKept = task.status === "pending" && own.status !== "done" && (own.status !== "in_progress" || mayGoOn)
  const status = isKept ? own.status : task.status
  const history = checkHistories(part.changes).get(taskKeys(part.changes).get(own.id) ?? "")
  const agentsCheck = history?.setByPerson.get(own.check ?? "") === false ? own.check : undefined
  const note = status === own.status && part.touchedAt.has(own.id) ? (own.note ?? task.note) : task.note
  return patched(task, { id: task.id, status, note, check: task.check ?? agentsCheck })
}

/** By the part's history and ledger, but on the account's code. */
async function judgeBy(part: Part, tasks: Task[], subject: Subject, proofs: Proofs): Promise<Map<string, Judged>> {
  const { share, changes, pairs, countsFor } = part
  const wanted = new Map(tasks.map((task) => [task.id, task]))
  const own = part.tasks.flatMap((task) => {
    const counted = wanted.get(countsFor.get(task.id) ?? "")
    if (!counted) return []
    const { status, check = null } = counted
    return pairs.get(counted.id) === task ? patched(task, { id: task.id, status, check }) : task
  })
  const plan = { tasks: own, changes, ...(subject.path && { file: { path: subject.path } }) }
  const proof = await proofs.of(plan, join(subject.worktree, share.folder), share.ledger)
  const observed = observeTasks(plan, share.ledger, proof)
  const [ticks, family] = [ticksIn(changes), groupBy(own, ({ id }) => countsFor.get(id))]
  return new Map(
    tasks.map(({ id, check }) => {
      const { id: ownID = "", check: ownCheck } = pairs.get(id) ?? {}
      const { proof } = observed.get(ownID) ?? {}
      const doubts = (family.get(id) ?? []).flatMap((task) => observed.get(task.id)?.doubts ?? [])
      // A check that the session never saw has been written into the file since.
      const byPerson = proof?.byPerson || (check !== undefined && check !== ownCheck)
      return [id, { proof: proof && { ...proof, byPerson }, doubts, isAgents: ticks.get(ownID)?.by === "agent" }]
    }),
  )
}

/** For tasks that no session had a hand in. */
async function judgeAlone(tasks: Task[], { path, directory }: Subject, proofs: Proofs): Promise<Map<string, Judged>> {
  const proof = await proofs.of({ tasks, changes: [], ...(path && { file: { path } }) }, directory)
  return new Map([...proof.tasks].map(([id, each]) => [id, { proof: each, doubts: each.doubts }]))
}
