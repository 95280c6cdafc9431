// Why a job is not merged, or a run does not start, in sentences for a person.
import { plain } from "../../common/text.ts"
import { clip, some } from "../../common/words.ts"
import type { Task } from "../../plan/model/task.ts"
import { howItEnded } from "../../proof/present/run.ts"
import type { Failure, Pause, Setback } from "../events.ts"
import type { Joined } from "../ports.ts"

const MOST_NAMED = 4
const TEXT_BYTES = 300

export function setbackText(setback: Setback): string {
  switch (setback.kind) {
    case "stopped_early":
      return `It stopped with ${named(setback.tasks)} open.`
    case "loop":
      return `It was in a loop: ${short(setback.text)}.`
    case "conflict":
      return `It conflicts with the branch in ${named(setback.files)}.`
    case "files_changed":
      return `${named(setback.files)} changed while the checks ran.`
    case "ignored":
      return `It wrote ${named(setback.files)}, which git ignores.`
    case "failed":
      return some(setback.failures.map(failureText), MOST_NAMED, " ")
    case "lost":
      return "Its session, its worktree or its branch was deleted."
  }
}

export function pauseText(pause: Pause): string {
  if (pause.kind === "halted") return "It was cut short."
  return `The provider ${pause.kind === "provider_busy" ? "is busy" : "refused"}: ${sentence(pause.text)}`
}

/** `open` are a job's tasks that are not done, and `reworded` those whose line is no longer in the file. */
export function blockedReason(open: readonly Task[], reworded: readonly Task[]): string {
  const stated = open.filter(({ status }) => status === "blocked" || status === "cancelled")
  const sentences = [
    ...(stated.length > 0 ? stated : open).map(({ id, status, note }) =>
      sentence(`${id} is ${status === "pending" ? "not done" : status}${note ? `: ${note}` : ""}`),
    ),
    ...reworded.map(({ id }) => `The line of ${short(id)} was changed on the branch meanwhile.`),
  ]
  return some(sentences, MOST_NAMED, " ") || "Its tasks were closed on the branch meanwhile."
}

/** For a job that the plan's file itself holds back. */
export function blockedInFileReason(open: readonly Task[], branch: string): string {
  const cure = open.length > 0 ? ` To run it, empty the box and commit that on ${branch}.` : ""
  return blockedReason(open, []) + cure
}

export function strandedReason({ stranded, asideIn }: Joined): string {
  return `It changed ${named(stranded)}, which a run cannot commit. That is kept in ${asideIn}.`
}

export function withKeptWork(reason: string | undefined, branch: string): string {
  return [reason, `Its work is on the branch ${branch}.`].filter(Boolean).join(" ")
}

export function forbiddenText({ command, reason }: { command: string; reason: string }): string {
  return `The check ${code(command)} ${sentence(reason)}`
}

export function checkedOutText(branch: string, worktree: string): string {
  return `${branch} is checked out in ${worktree}, so it cannot move. Switch that checkout to another branch.`
}

/** `whose` are the ids of the ticked tasks that have this check. */
export function baselineFailureText(run: Failure["run"], whose: readonly string[] | "setup"): string {
  const output = run.output.split("\n").flatMap((line) => (line ? `\n  ${line}` : []))
  const [what, cure] =
    whose === "setup"
      ? ["The set-up", "Mend it, or give another with --setup."]
      : whose.length > 0
        ? [`The check of the ticked ${named(whose)}`, "Untick the box or mend the code, and commit."]
        : ["The check", "Mend that and commit. If a fresh worktree lacks something, add --setup."]
  return `${what} ${code(run.command)} ${howItEnded(run)} before any work. ${cure}${output.join("")}`
}

export function changedByChecksText(files: readonly string[]): string {
  return `The checks changed ${named(files)}, so they prove nothing about a commit. Give checks that alter no code.`
}

function failureText({ run, tasks }: Failure): string {
  return `${code(run.command)}${tasks.length > 0 ? ` (${named(tasks)})` : ""} ${howItEnded(run)}.`
}

function sentence(text: string): string {
  return short(text).replace(/(?<![.!?…])$/, ".")
}

function code(text: string): string {
  return `\`${short(text)}\``
}

function named(names: readonly string[]): string {
  return some(names.map(short), MOST_NAMED)
}

function short(text: string): string {
  return clip(plain(text), TEXT_BYTES)
}
