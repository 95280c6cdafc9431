// The public forms, for `logbook summary --json`.
import type { TaskProof } from "../../proof/task-proof.ts"
import type { Account } from "./account.ts"
import type { AccountTask } from "./tasks.ts"

export function fileJSON(account: Account): object {
  const { file, branch, total, sessions, files, tasks } = account
  return {
    file,
    branch,
    totalCost: total.cost,
    unassigned: unassignedJSON(account),
    sessions: sessions.map(({ id }) => id),
    files,
    commits: commitsJSON(account),
    tasks: tasks.map((task) => ({ ...taskJSON(task), sessions: task.sessions })),
  }
}

/** For an account that is one session's share. */
export function sessionJSON(account: Account): object {
  const { sessions, total, files, tasks } = account
  return {
    ...sessions[0]?.session,
    totalCost: total.cost,
    files,
    commits: commitsJSON(account),
    lastWords: sessions[0]?.lastWords,
    unassigned: unassignedJSON(account),
    tasks: tasks.map(taskJSON),
  }
}

function unassignedJSON({ unassigned: { cost, seconds } }: Account): object {
  return { cost, seconds }
}

function commitsJSON({ commits }: Account): object[] {
  return commits.map(({ hash, subject, tasks }) => ({ hash, subject, tasks }))
}

function taskJSON({ row, cost, seconds, files, outside, shared, doubts, proof }: AccountTask): object {
  return { ...row.task, standing: row.standing, cost, seconds, files, outside, shared, doubts, proof: proofJSON(proof) }
}

function proofJSON(proof: TaskProof | undefined): object | null {
  if (!proof?.run) return null
  const { command, exit, at, counts } = proof.run
  return { command, exit, at, changedSince: proof.changedSince, ...(counts && { counts }) }
}
