import { basename } from "node:path"
import { plain } from "../../common/text.ts"
import { clip, count, some } from "../../common/words.ts"
import type { Doubt } from "../doubts/doubt.ts"

const MOST_NAMED = 4

/** A clause about the task, in which `backticks` mark code. */
export function doubtText(doubt: Doubt): string {
  switch (doubt.kind) {
    case "last_command_failed":
      return `its last command ${code(doubt.command)} ${doubt.exit === null ? "timed out" : `failed (exit ${doubt.exit})`}`
    case "finished_early":
      return `it was finished before ${some(doubt.dependencies, MOST_NAMED)}, which it depends on`
    case "other_worktree":
      return `it changed files in the worktree ${code(basename(doubt.worktree))}, where its check did not run`
    case "ticked_though_failed":
      return `it is marked done, though its check ${code(doubt.command)} failed`
    case "of_gate":
      return plain(doubt.text)
    case "changed_nothing":
      return "its job changed no file, and has no check"
    case "wrote_ignored":
      return `its job wrote ${named(doubt.files)}, which git ignores: the checks saw that, and the commit lacks it`
    case "flaky":
      return `${code(doubt.command)} is flaky: it failed, and then passed on the same code`
    case "ticked_by_edit":
      return `its box was ticked by an edit, and its check ${code(doubt.check)} has not passed`
    case "check_changed":
      return `its check ${code(doubt.command)} was changed after it failed`
    case "check_cleared":
      return `its check ${code(doubt.command)} was cleared after it failed`
    case "check_taken_away":
      return `its check ${code(doubt.command)} was taken away`
    case "replaced_failed_task":
      return `it replaced a task whose check ${code(doubt.command)} had failed`
    case "fewer_tests":
      return `fewer tests ran: ${code(doubt.command)} had ${doubt.before}, and then ${doubt.now}`
    case "more_skipped":
      return `more tests were skipped: ${code(doubt.command)} skipped ${doubt.before}, and then ${doubt.now}`
    case "failures_ignored":
      return `${code(doubt.command)} exited with 0, though it reported ${count(doubt.failed, "failed test")}`
    case "flawed_script":
      return `${code(doubt.command)} runs ${code(doubt.script)}, which hides a failure or tests nothing`
    case "only_tests_changed":
      return `${code(doubt.command)} failed, and passed after a change to tests alone: ${named(doubt.files)}`
    case "only_script_changed":
      return `${code(doubt.command)} failed, and passed after a change to what it runs: ${named(doubt.files)}`
  }
}

function code(text: string): string {
  return `\`${clip(plain(text), 200)}\``
}

function named(files: readonly string[]): string {
  return some(files.map(plain), MOST_NAMED)
}
