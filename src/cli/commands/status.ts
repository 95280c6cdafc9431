import type { Command } from "commander"
import { tallyAll } from "../../sessions/list.ts"
import { examples } from "../options.ts"
import { EXIT, print, printJSON, warn } from "../output.ts"
import { tallyText } from "../render/session-words.ts"

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("print one short line for a prompt or tmux: how many need you, how many work")
    .option("--dir <dir>", "only sessions in this directory or below it")
    .option("--json", "print the two counts as JSON")
    .addHelpText("after", examples("tmux set -g status-right '#(logbook status)'"))
    .action(({ dir, json }: { dir?: string; json?: boolean }) => {
      const { counts, unreadable } = tallyAll({ dir })
      if (json) printJSON(counts)
      else print(tallyText(counts))
      for (const { message } of unreadable) warn(message)
      if (unreadable.length > 0) process.exitCode = EXIT.failed
    })
}
