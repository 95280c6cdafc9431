// What the model is told about the tasks that had to wait for a check.
import { plain } from "../../common/text.ts"
import { clip, duration, some } from "../../common/words.ts"
import { byID, isOpen, type Task } from "../../plan/model/task.ts"
import { withDescendants } from "../../plan/model/tree.ts"
import { COMMAND_TIMEOUT_MS } from "../commands/execution.ts"
import { hasPassed, type Outcome, type Verdict } from "./checks.ts"

/** Past this many failures in one call, only the exit is given, so that the host does not cut the result. */
const MOST_OUTPUTS = 5

/** One paragraph for each command, and one for each task that stays open for a check below it. */
export function describeChecks(
  waiting: readonly Task[],
  verdicts: ReadonlyMap<string, Verdict>,
  tasks: readonly Task[],
): string[] {
  let failures = 0
  const commands = [...verdicts].map(([command, verdict]) => {
    const ids = idsOf(waiting.filter(({ check }) => check === command))
    if (verdict === "forbidden") return `Not finished: ${ids}. The check must pass, and this agent may not run it.`
    if (verdict === "unseen") return `Not finished: ${ids}. ${askToRun(command)}`
    if (verdict.exit === 0) return [`Check passed for ${ids}.`, verdict.output].filter(Boolean).join("\n")
    const heading = `Not finished: ${ids}. The check \`${clip(plain(command), 120)}\` ${howItFailed(verdict)}.`
    const rest = !verdict.whole && verdict.outputFile && `Whole output: ${verdict.outputFile}`
    return [heading, ++failures <= MOST_OUTPUTS && verdict.output, rest].filter(Boolean).join("\n")
  })

  const now = byID(tasks)
  const parents = waiting.flatMap(({ id, check }) => {
    if (now.get(id)?.status === "done" || (check && !hasPassed(verdicts.get(check)))) return []
    const below = withDescendants(tasks, [id])
    const unproven = tasks.filter((task) => task.id !== id && below.has(task.id) && task.check && isOpen(task))
    const reason = unproven.length > 0 ? `First finish ${idsOf(unproven)} below it.` : "It was edited meanwhile."
    return `Not finished: ${clip(plain(id), 24)}. ${reason}`
  })
  return [...commands, ...parents]
}

function askToRun(command: string): string {
  return `After your last edit, run exactly this in the shell, then finish it again once it exits 0:\n${command}`
}

function howItFailed({ exit, timedOut }: Outcome): string {
  if (timedOut) return `timed out (the limit is ${duration(COMMAND_TIMEOUT_MS)})`
  return exit === null ? "was stopped before its end" : `failed with exit ${exit}`
}

function idsOf(tasks: readonly Task[]): string {
  return some(
    tasks.map(({ id }) => clip(plain(id), 24)),
    12,
  )
}
