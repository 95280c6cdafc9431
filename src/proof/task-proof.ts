// What the evidence says of one task, given the code that there is now.
import type { Step } from "../ledger/steps.ts"
import type { Standing, Task } from "../plan/model/task.ts"
import { commandsToRun } from "./check.ts"
import { type PresentCode, unknownCode } from "./code.ts"
import { type Flaw, flawOf } from "./command/flaw.ts"
import type { Doubt } from "./doubts/doubt.ts"
import { doubtsOfCheck } from "./doubts/of-check.ts"
import { doubtsOfTests } from "./doubts/of-tests.ts"
import type { Evidence, TaskEvidence } from "./evidence.ts"
import { byCommand } from "./judgement.ts"
import { type Run, runKey } from "./runs/run.ts"
import { standing } from "./standing.ts"

export interface TaskProof {
  /** Null unless the task is done. */
  standing: Standing | null
  /** Missing if the task no longer has one. */
  check?: string
  /** A person set the check, so the agent cannot change it. */
  byPerson: boolean
  /** The check that the task had before. */
  earlier?: string
  flaw?: Flaw
  isRunning: boolean
  /** For a done task, the run that its standing rests on. For any other, its latest. */
  run?: Run
  /** Whether the code differs from what that run was made on. Null where that is not known. */
  changedSince: boolean | null
  doubts: Doubt[]
}

/** `steps` are the session's. They tell which tests the task wrote itself. */
export function taskProof(evidence: TaskEvidence, code: PresentCode, steps: readonly Step[]): TaskProof {
  const { task, history, own, isRunning } = evidence
  const { check } = task
  const commands = commandsToRun(task)
  const grounds = standing(task, evidence, code)
  const run = grounds ? grounds.run : own.findLast(({ command }) => commands.includes(command))
  return {
    standing: grounds?.standing ?? null,
    check,
    byPerson: history.setByPerson.get(check ?? "") === true,
    earlier: [...history.setByPerson.keys()].findLast((other) => other !== check),
    flaw: check ? flawOf(check) : undefined,
    isRunning,
    run,
    changedSince: run ? hasChangedSince(run, code) : null,
    doubts: grounds ? [...doubtsOfCheck(evidence, grounds), ...testDoubts(evidence, steps)] : [],
  }
}

/** The done tasks whose check is failing or has never run. A plan that has any is not finished. */
export function countUnverified({ tasks }: Evidence, code: PresentCode): number {
  return [...tasks.values()].filter((each) => commandsThatAre(["failing", "claimed"], each, code).length > 0).length
}

/** The commands that have not passed on the present code, each with its done tasks. */
export function commandsToProve({ tasks }: Evidence, code: PresentCode): Map<string, Task[]> {
  const unproven = ["failing", "claimed", "passed_earlier"] as const
  const dueFor = (each: TaskEvidence) => [
    ...commandsThatAre(unproven, each, code),
    // The list of sessions cannot ask git, so a failure on other code must not stay the worktree's latest run.
    ...commandsThatAre(["failing"], each, unknownCode(code.worktree)),
  ]
  const due = new Map([...tasks.values()].map((each) => [each.task, dueFor(each)]))
  return byCommand([...due.keys()], (task) => due.get(task) ?? [])
}

function commandsThatAre(wanted: readonly Standing[], evidence: TaskEvidence, code: PresentCode): string[] {
  return commandsToRun(evidence.task).filter((check) => {
    const grounds = standing({ ...evidence.task, check }, evidence, code)
    return grounds && wanted.includes(grounds.standing)
  })
}

function hasChangedSince(run: Run, code: PresentCode): boolean | null {
  if (run.changed) return true
  return run.files && code.knows(run) ? !code.wasRunOn(run) : null
}

function testDoubts({ task, key, own, of }: TaskEvidence, steps: readonly Step[]): Doubt[] {
  const messages = new Map(own.map((run) => [runKey(run), run.message]))
  const isOwn = (run: Run) => messages.has(runKey(run))
  const hadWritten = (path: string, run: Run) =>
    steps.some(
      // A step ends after its calls, so the one that made the run ends after it.
      ({ at, message, files }) =>
        (at <= run.at || message === messages.get(runKey(run))) &&
        files.some((file) => file.path === path && (file.tasks.length === 0 || file.tasks.includes(key))),
    )
  return commandsToRun(task).flatMap((command) => doubtsOfTests({ runs: of(command), isOwn, hadWritten }))
}
