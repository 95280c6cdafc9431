import type { Command } from "commander"
import { Books } from "../../app/account/books.ts"
import { idsBelow, patchOf, statOf } from "../../app/account/patch.ts"
import { Unavailable } from "../../common/errors.ts"
import { some } from "../../common/words.ts"
import { examples, SESSION } from "../options.ts"
import { warn } from "../output.ts"
import { printPatch } from "../render/patch.ts"
import { namedAccount } from "../summary/named.ts"

const MOST_NAMED = 5

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("print the patch of a plan or a session, or of one of its tasks")
    .argument("<plan>", `a plan's Markdown file, or ${SESSION}`)
    .argument("[task]", "a task's id; its subtasks are included")
    .option("--stat", "print only how much each file has changed")
    .addHelpText(
      "after",
      examples("logbook diff . --stat", "logbook diff PLAN.md T2", "logbook diff . T2 | git apply --reverse"),
    )
    .action(async (name: string, taskID: string | undefined, { stat }: { stat?: boolean }) => {
      using books = new Books(process.cwd())
      const account = await namedAccount(books, name)
      const found = await patchOf(account, taskID === undefined ? undefined : idsBelow(account, taskID), {})
      const { missing, mixed } = found
      if (found.patch.length === 0 && missing.length > 0) throw new Unavailable(missing.join("\n"))
      for (const warning of missing) warn(warning)
      if (mixed.length > 0) warn(`The changes of ${some(mixed, MOST_NAMED)} may include another task's or session's.`)

      const patch = stat ? await statOf(found.patch) : found.patch
      if (patch.length === 0) warn(`The ${taskID ? "task" : account.file ? "plan" : "session"} has changed no file.`)
      else printPatch(patch)
    })
}
