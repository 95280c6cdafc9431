// A run of a check is a fact about code: this command, in this folder, gave this exit code on these files.
import * as v from "valibot"
import type { Task } from "../../plan/model/task.ts"

const texts = v.optional(v.array(v.string()))

export const RUN_FIELDS = {
  /** When it ended, as an ISO time. */
  at: v.pipe(v.string(), v.isoTimestamp()),
  command: v.string(),
  worktree: v.string(),
  /** Where it ran, from the top of the worktree. */
  folder: v.string(),
  branch: v.optional(v.string()),
  /** Null if the command did not end by itself. */
  exit: v.nullable(v.number()),
  timedOut: v.optional(v.boolean()),
  /** The lines that matter: the last ones of a pass, and the failing ones of a failure. */
  output: v.optional(v.string(), ""),
  outputFile: v.optional(v.string()),
  counts: v.optional(v.object({ passed: v.number(), failed: v.number(), skipped: v.number() })),
  /** The id of the code that it ran on. Missing if that is not known, or changed meanwhile. */
  files: v.optional(v.string()),
  /** The Markdown file of the plan that it ran for. That file is no part of the code. */
  planFile: v.optional(v.string()),
  /** Files that the command itself wrote, such as a log. They are no part of the code from then on. */
  wrote: texts,
  /** Other files that changed while it ran. */
  changed: texts,
  /** For each file that says what the command runs, such as package.json, a digest of that part. */
  scripts: v.optional(v.record(v.string(), v.string())),
  /** The script of package.json that the command runs, if that cannot fail. */
  flawedScript: v.optional(v.string()),
  /** It passed, and these tests and scripts are all that has changed since it failed at `failedAt`. */
  passedAfter: v.optional(v.object({ failedAt: v.string(), tests: v.array(v.string()), scripts: v.array(v.string()) })),
  sessionID: v.optional(v.string()),
  /** The tasks whose fate it decided. */
  tasks: v.optional(v.array(v.object({ summary: v.string(), check: v.string() }))),
}

export const RunSchema = v.object(RUN_FIELDS)

export type Run = v.InferOutput<typeof RunSchema>

/** Where a plan's checks run. */
export type Site = Pick<Run, "worktree" | "folder" | "planFile">

type Result = Pick<Run, "exit" | "counts">

export function hasPassed(run: Result): boolean {
  return run.exit === 0 && !ranNoTest(run)
}

export function ranNoTest({ counts }: Result): boolean {
  return counts !== undefined && counts.passed + counts.failed === 0
}

/** The same for every record of one run. */
export function runKey({ at, command }: Pick<Run, "at" | "command">): string {
  return `${at} ${command}`
}

/** Oldest first, each once. Of two records of a run the later stands, with the tasks of both. */
export function inOrder<Some extends Run>(runs: readonly Some[]): Some[] {
  const distinct = new Map<string, Some>()
  for (const run of runs) {
    const known = distinct.get(runKey(run))?.tasks
    distinct.set(runKey(run), known && known !== run.tasks ? { ...run, tasks: [...known, ...(run.tasks ?? [])] } : run)
  }
  return [...distinct.values()].sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
}

/** The record that says that the run has decided on these tasks. */
export function forTasks(run: Run, tasks: readonly Pick<Task, "summary" | "check">[]): Run {
  return { ...run, tasks: tasks.map(({ summary, check = run.command }) => ({ summary, check })) }
}
