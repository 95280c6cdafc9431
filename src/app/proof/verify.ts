// Runs the checks of a plan's done tasks on the present code, with no model and no OpenCode. It changes no tick.
import { codeID } from "../../common/code/id.ts"
import { projectOf } from "../../common/project.ts"
import type { Task } from "../../plan/model/task.ts"
import { byCommand } from "../../proof/judgement.ts"
import { makeRun, type NewRun } from "../../proof/runs/make-run.ts"
import { forTasks } from "../../proof/runs/run.ts"
import { runInOwnShell } from "../commands/own-shell.ts"
import type { PlanProof, Proofs } from "./proofs.ts"

export interface DueCheck {
  command: string
  tasks: Task[]
  /** No person has set it for any of those tasks. */
  isAgents: boolean
}

export function checksOfDoneTasks({ evidence, tasks: proofs }: PlanProof): DueCheck[] {
  const done = [...evidence.tasks.values()].flatMap(({ task }) => (task.status === "done" ? task : []))
  return [...byCommand(done)].map(([command, tasks]) => ({
    command,
    tasks,
    isAgents: !tasks.some(({ id }) => proofs.get(id)?.byPerson),
  }))
}

/** Runs one command in `directory`, and records the run. */
export async function verify(
  { command, tasks }: DueCheck,
  { directory, planFile }: { directory: string; planFile?: string },
  proofs: Proofs,
): Promise<NewRun> {
  const project = projectOf(directory)
  const runs = proofs.runsIn(directory)
  const before = await codeID(project)
  const startedAt = Date.now()
  using result = await runInOwnShell(command, directory)
  const ended = { command, result, startedAt, before, after: await codeID(project) }
  const { whole, outputFile: _, ...run } = await makeRun(ended, project, planFile, runs.read())
  runs.add(forTasks(run, tasks))
  return { ...run, whole }
}
