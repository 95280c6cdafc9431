// What a session's ledger says of checks: which runs were made for which task, and which check is running now.
import * as v from "valibot"
import { errorCode } from "../../common/errors.ts"
import { groupBy } from "../../common/group-by.ts"
import { ENTRY_FIELDS, type Ledger } from "../../ledger/ledger.ts"
import { RUN_FIELDS, type Run, type Site } from "./run.ts"

/** `task` is a task's key. */
const OF_A_TASK = { ...ENTRY_FIELDS, task: v.string(), command: v.string() }

const LineSchema = v.variant("type", [
  // Version 0.2 did not say where a check ran, which was the session's directory.
  v.object({
    ...RUN_FIELDS,
    ...OF_A_TASK,
    type: v.literal("check"),
    worktree: v.optional(v.string()),
    folder: v.optional(v.string()),
  }),
  v.object({ ...OF_A_TASK, type: v.literal("check_started"), pid: v.number() }),
  v.object({ ...OF_A_TASK, type: v.literal("check_stopped") }),
])

type Line = v.InferOutput<typeof LineSchema>

/** `message` is the model's message during which it ran. */
export type LedgerRun = Run & { message?: string }

export interface LedgerRuns {
  /** By task key, oldest first. */
  runs: Map<string, LedgerRun[]>
  /** The keys of the tasks whose check is running. */
  running: Set<string>
}

/** `site` is the session's. */
export function ledgerRuns(ledger: Ledger, site: Site): LedgerRuns {
  const lines = [...groupBy(ledger.entries(LineSchema), ({ task }) => task)]
  return {
    runs: new Map(lines.map(([key, own]) => [key, own.flatMap((line) => runIn(line, site) ?? [])])),
    running: new Set(lines.flatMap(([key, own]) => (isRunning(own.at(-1)) ? key : []))),
  }
}

/** Where the session last ran a check, for a session whose directory is not known otherwise. */
export function lastSite(ledger: Ledger): Omit<Site, "planFile"> | undefined {
  const line = ledger.entries(LineSchema).findLast((each) => each.type === "check" && !each.from)
  return line?.type === "check" && line.worktree ? { worktree: line.worktree, folder: line.folder ?? "" } : undefined
}

function runIn(line: Line, site: Site): LedgerRun | undefined {
  if (line.type !== "check") return undefined
  const { type: _type, task: _task, from: _from, place, worktree, folder = "", ...run } = line
  return { ...run, ...(worktree ? { worktree, folder } : site), message: place?.message }
}

/** A host that died in mid-check has left no line to say so. */
function isRunning(latest: Line | undefined): boolean {
  if (latest?.type !== "check_started" || latest.from) return false
  try {
    return process.kill(latest.pid, 0)
  } catch (error) {
    return errorCode(error) === "EPERM"
  }
}
