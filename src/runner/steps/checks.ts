// Runs the checks of a gate. A failure is tried once more, and a pass then counts, as flaky.
import { byCommand } from "../../proof/judgement.ts"
import { hasPassed, type Run } from "../../proof/runs/run.ts"
import type { CheckedTask } from "../job-plan.ts"
import type { Agents, CheckResult } from "../ports.ts"

export interface GateRun {
  run: Run
  flaky: boolean
  /** Those whose check it is. */
  checked: CheckedTask[]
}

/** Each command once, with its tasks. `extra` are no task's. */
export function dueCommands(checked: readonly CheckedTask[], extra: readonly string[]): Map<string, CheckedTask[]> {
  const ownFirst = checked.toSorted((a, b) => Number(b.isOwn) - Number(a.isOwn))
  const entries = new Map(ownFirst.map((each) => [each.task, each]))
  const due = new Map<string, CheckedTask[]>()
  for (const [command, tasks] of byCommand([...entries.keys()]))
    due.set(
      command,
      tasks.flatMap((task) => entries.get(task) ?? []),
    )
  for (const command of extra) due.set(command, due.get(command) ?? [])
  return due
}

/** A run of each command, or else what kept the first of them from running. */
export async function runChecks(
  agents: Agents,
  sessionID: string,
  due: ReadonlyMap<string, CheckedTask[]>,
): Promise<GateRun[] | (Exclude<CheckResult, { kind: "ran" }> & { command: string })> {
  const first = await agents.check(sessionID, [...due.keys()], false)
  const failed = [...first].filter(([, result]) => result.kind === "ran" && !hasPassed(result.run))
  const again = failed.map(([command]) => command)
  const second = await agents.check(sessionID, again, true)
  const runs: GateRun[] = []
  for (const [command, result] of new Map([...first, ...second])) {
    if (result.kind !== "ran") return { ...result, command }
    runs.push({ run: result.run, flaky: second.has(command), checked: due.get(command) ?? [] })
  }
  return runs
}
