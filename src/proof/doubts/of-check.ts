// Doubts about what became of a task's check, and about how the task was ticked.
import { commandsToRun } from "../check.ts"
import type { TaskEvidence } from "../evidence.ts"
import { hasPassed, type Run } from "../runs/run.ts"
import type { Grounds } from "../standing.ts"
import type { Doubt } from "./doubt.ts"

export function doubtsOfCheck(evidence: TaskEvidence, grounds: Grounds): Doubt[] {
  const { task, history, own, replaced } = evidence
  const commands = commandsToRun(task)
  const failed = lastFailed(own)
  const dropped = failed.filter((command) => !commands.includes(command))
  const takenAway = [...history.setByPerson].filter(
    ([check, byPerson]) => byPerson && !task.check && !commandsToRun({ check }).some((each) => failed.includes(each)),
  )
  return [
    ...doubtsOfTick(evidence, grounds),
    ...dropped.map((command): Doubt => ({ kind: task.check ? "check_changed" : "check_cleared", command })),
    ...takenAway.map(([command]): Doubt => ({ kind: "check_taken_away", command })),
    ...lastFailed([...replaced, ...own])
      .filter((command) => !failed.includes(command))
      .map((command): Doubt => ({ kind: "replaced_failed_task", command })),
  ]
}

function doubtsOfTick({ task, tick, own }: TaskEvidence, { standing, run }: Grounds): Doubt[] {
  if (!task.check || !tick || commandsToRun(task).length === 0) return []
  if (standing === "proven" || standing === "passed_earlier") return []
  if (run && run.at <= tick.at && tick.by !== "file") return [{ kind: "ticked_though_failed", command: run.command }]
  return tick.by === "edit" && !own.some(hasPassed) ? [{ kind: "ticked_by_edit", check: task.check }] : []
}

/** The commands whose latest run failed. */
function lastFailed(runs: readonly Run[]): string[] {
  const latest = new Map(runs.map((run) => [run.command, run]))
  return [...latest.values()].flatMap((run) => (hasPassed(run) ? [] : run.command))
}
