import type { Command } from "commander"
import { patchOf } from "../../app/work/patch.ts"
import { spelledOut } from "../../common/unseen.ts"
import { examples, SESSION } from "../options.ts"
import { paint, print, type Style, warn } from "../output.ts"
import { resolveSessionID } from "../session-arg.ts"

const STYLES: [opening: RegExp, style: Style][] = [
  [/^(diff --git|\+\+\+|---) /, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
]

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("print the patch of a session, or of one of its tasks")
    .argument("<session>", SESSION)
    .argument("[task]", "a task's id; its subtasks are included")
    .option("--stat", "print only how much each file has changed")
    .addHelpText(
      "after",
      examples("logbook diff . --stat", "logbook diff uF3lvS T2", "logbook diff . T2 | git apply --reverse"),
    )
    .action(async (part: string, taskID: string | undefined, { stat }: { stat?: boolean }) => {
      const { patch, warnings } = await patchOf(await resolveSessionID(part), { taskID, stat })
      for (const warning of warnings) warn(warning)
      if (patch.length === 0) warn(`The ${taskID ? "task" : "session"} has changed no file.`)
      // A pipe gets git's own bytes, so that the patch applies.
      else if (process.stdout.isTTY) print(patch.toString().trimEnd().split(/\r?\n/).map(forTerminal))
      else process.stdout.write(patch)
    })
}

function forTerminal(line: string): string {
  const style = STYLES.find(([opening]) => opening.test(line))?.[1]
  return style ? paint(style, spelledOut(line)) : spelledOut(line)
}
