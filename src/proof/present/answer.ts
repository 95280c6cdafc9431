// What the model is told about checks.
import { plain } from "../../common/text.ts"
import { clip, count, some } from "../../common/words.ts"
import { byID, isOpen, shownID, type Task } from "../../plan/model/task.ts"
import { withDescendants } from "../../plan/model/tree.ts"
import type { FlawedCheck } from "../check.ts"
import { isChecked } from "../finish.ts"
import { isFailure, isPass, type Judgement, passes, type Ruling } from "../judgement.ts"
import { flawAdvice, flawText } from "./flaw.ts"
import { changedText, howItEnded, testsText } from "./run.ts"

/** Past this many failures in one call, only the exit is given, so that the host does not cut the result. */
const MOST_OUTPUTS = 5
const MOST_FLAWS = 3

/** One paragraph for each command, and one for each task that stays open for another reason. */
export function describeChecks(waiting: readonly Task[], rulings: readonly Ruling[], tasks: readonly Task[]): string[] {
  const failures = rulings.filter(({ judgement }) => isFailure(judgement))
  const commands = rulings.flatMap((ruling) => {
    const { command, judgement } = ruling
    const ids = idsOf(ruling.tasks)
    if (judgement.kind === "forbidden")
      return `Not finished: ${ids}. The check must pass, and this agent may not run it.`
    if (judgement.kind === "stopped") return `Not finished: ${ids}. ${judgement.reason}`
    if (judgement.kind === "unseen") {
      return `Not finished: ${ids}. After your last edit, run exactly this in the shell, then finish it again once it exits 0:\n${command}`
    }
    if (!isPass(judgement)) return `Not finished: ${ids}. ${failure(judgement, failures.indexOf(ruling))}`
    return lines(`Check passed for ${ids}.`, testsText(judgement.run) ?? judgement.run.output)
  })

  const now = byID(tasks)
  const isTold = rulings.some(({ tasks, judgement }) => tasks.some(({ group }) => group) && !isPass(judgement))
  const others = waiting.flatMap((task) => {
    if (now.get(task.id)?.status === "done" || !passes(task, rulings)) return []
    const below = withDescendants(tasks, [task.id])
    const unproven = tasks.filter(
      (each) => each.id !== task.id && below.has(each.id) && isOpen(each) && isChecked(each),
    )
    const why = isTold ? "It is its group's last task, and waits for that check." : "It was edited meanwhile."
    return `Not finished: ${idsOf([task])}. ${unproven.length > 0 ? `First finish ${idsOf(unproven)} below it.` : why}`
  })
  return [...commands, ...others]
}

/** The final pass. It costs a few words if all is well. */
export function describeFinalPass(rulings: readonly Ruling[]): string[] {
  if (rulings.length === 0) return []
  const unsettled = rulings.filter(
    ({ judgement }) => !isPass(judgement) || (judgement.kind === "ran" && judgement.run.changed),
  )
  if (unsettled.length === 0) return ["All checks pass on the final code."]
  const failures = unsettled.filter(({ judgement }) => isFailure(judgement))
  const unseen = unsettled.filter(({ judgement }) => judgement.kind === "unseen")
  const others = unsettled.flatMap((ruling) => {
    const { command, judgement } = ruling
    const ids = idsOf(ruling.tasks)
    if (judgement.kind === "stopped") return `Not proven: ${ids}. ${judgement.reason}`
    if (judgement.kind !== "ran") return []
    if (!isPass(judgement)) return `Reopened ${ids}, on the final code. ${failure(judgement, failures.indexOf(ruling))}`
    return `Not proven: ${ids}. ${shown(command)} passed, but ${changedText(judgement.run)}. If it writes that, have git ignore it.`
  })
  const ask = `${count(unseen.length, "check")} must still pass on the final code. Run exactly this in the shell, and send done again in the same message:`
  return unseen.length > 0 ? [...others, lines(ask, ...unseen.map(({ command }) => command))] : others
}

/** Checks that the agent gave, and that were not taken. */
export function describeRefused(flawed: readonly FlawedCheck[]): string[] {
  const told = flawed.slice(0, MOST_FLAWS).map(({ id, flaw }) => {
    return `The check of ${shownID(id)} is not taken: ${flawText(flaw)}. ${flawAdvice(flaw)}`
  })
  return flawed.length > MOST_FLAWS ? [...told, `Nor are those of ${idsOf(flawed.slice(MOST_FLAWS))}.`] : told
}

/** Checks that stand in a plan already. For people too. */
export function flawWarning(flawed: readonly FlawedCheck[]): string | undefined {
  const named = flawed.map(
    ({ id, check, flaw }) => `The check of ${shownID(id)}, ${shown(check)}, proves nothing: ${flawText(flaw)}.`,
  )
  const more = flawed.length > MOST_FLAWS ? [`Nor do those of ${idsOf(flawed.slice(MOST_FLAWS))}.`] : []
  return flawed[0] && [...named.slice(0, MOST_FLAWS), ...more, flawAdvice(flawed[0].flaw)].join(" ")
}

function failure({ run, whole }: Extract<Judgement, { kind: "ran" }>, earlierFailures: number): string {
  const { command, exit, output, outputFile } = run
  const ending = exit ? `failed with exit ${exit}` : howItEnded(run)
  const remark = exit === 0 ? ", so it does not pass" : run.timedOut ? " (the limit is 30m)" : ""
  const rest = !whole && outputFile && `Whole output: ${outputFile}`
  return lines(`The check ${shown(command)} ${ending}${remark}.`, earlierFailures < MOST_OUTPUTS && output, rest)
}

function shown(command: string): string {
  return `\`${clip(plain(command), 120)}\``
}

function lines(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n")
}

function idsOf(tasks: readonly { id: string }[]): string {
  return some(
    tasks.map(({ id }) => shownID(id)),
    12,
  )
}
