// An account is what came of one plan, whichever sessions worked on it. `summary`, `diff` and the report all draw it.
import { groupBy } from "../../common/group-by.ts"
import { type Spending, sumOf } from "../../ledger/tally.ts"
import { flawedChecks } from "../../proof/check.ts"
import { flawWarning } from "../../proof/present/answer.ts"
import type { Where } from "../../sessions/database/locations.ts"
import type { Proofs } from "../proof/proofs.ts"
import { surplus } from "../work/session-work.ts"
import type { RunBranch } from "./branch.ts"
import { commitsOfParts, type PlanCommit } from "./commits.ts"
import { gapsIn } from "./gaps.ts"
import type { Part } from "./parts.ts"
import type { Share } from "./share.ts"
import { type AccountTask, accountTasks, type Subject } from "./tasks.ts"
import { linesTakenOutOfTests } from "./test-edits.ts"

export interface Account {
  /** The file's first heading or else its path; with no file, the latest session's title. */
  title: string
  /** The plan's file, from the top of a worktree. */
  file?: string
  /** The project's root. */
  project: string
  /** The top of the checkout that was read. */
  worktree: string
  /** The branch whose code the standings are about. */
  branch: string | null
  /** Set if that is a run's branch, and not the checkout. */
  run?: RunBranch
  /** Oldest first, each with what it spent on this plan. */
  sessions: (Share & { spent: Spending })[]
  parts: readonly Part[]
  /** With subagents. It is the sum of the tasks and `unassigned`. */
  total: Spending
  /** Spent on no task, or on one that has left the plan. */
  unassigned: Spending
  /** In reading order. */
  tasks: AccountTask[]
  /** From the top of the worktree, sorted. */
  files: string[]
  /** Oldest first. */
  commits: PlanCommit[]
  /** Sentences that say what is not known, and why. */
  gaps: string[]
}

export interface AccountSubject extends Subject, Pick<Account, "title" | "file" | "project" | "branch" | "run"> {
  /** The commits that a run has made for the plan. */
  commits?: PlanCommit[]
  warning?: string
}

/** It changes nothing, and needs no running host. `parts` are oldest first. */
export async function drawUp(subject: AccountSubject, parts: Part[], proofs: Proofs, where: Where): Promise<Account> {
  const { title, file, worktree, project, branch, run, warning } = subject
  const takenOut = await linesTakenOutOfTests(parts, where)
  const commits = run?.commits ?? (await commitsOfParts(parts, subject.commits ?? [], worktree, where))
  const committed = filesOfLoneTasks(commits)
  const tasks = (await accountTasks(subject, parts, proofs, commits)).map((task) => ({
    ...task,
    takenOut: takenOut.get(task.row.task.id),
    files: sorted([...task.files, ...(committed.get(task.row.task.id) ?? [])]),
  }))
  const [total, assigned] = [sumOf(parts.map((part) => part.total)), sumOf(tasks)]
  const left = (name: keyof Spending) => surplus(total[name], assigned[name])
  const stepFiles = parts.flatMap(({ steps }) => steps.flatMap(({ from, files }) => (from ? [] : files)))
  return {
    ...{ title, file, worktree, project, branch, run, parts, total, tasks, commits },
    sessions: [...groupBy(parts, ({ share }) => share)].map(([share, own]) => ({
      ...share,
      spent: sumOf(own.map((part) => part.total)),
    })),
    unassigned: { cost: left("cost"), tokens: left("tokens"), seconds: left("seconds") },
    files: run?.files ?? sorted([...stepFiles.map(({ path }) => path), ...commits.flatMap(({ files = [] }) => files)]),
    gaps: [...gapsIn(parts, where), warning ?? [], flawWarning(flawedChecks(subject.tasks)) ?? []].flat(),
  }
}

/** By task id. A commit of several tasks does not tell whose each file is. */
function filesOfLoneTasks(commits: readonly PlanCommit[]): Map<string | undefined, string[]> {
  const lone = commits.filter(({ tasks }) => tasks?.length === 1)
  const byTask = [...groupBy(lone, ({ tasks }) => tasks?.[0])]
  return new Map(byTask.map(([id, own]) => [id, own.flatMap(({ files = [] }) => files)]))
}

function sorted(paths: readonly string[]): string[] {
  return [...new Set(paths)].sort()
}
