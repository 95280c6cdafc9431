import { plain } from "../../common/text.ts"
import { clip } from "../../common/words.ts"
import type { Flaw } from "../command/flaw.ts"
import type { Joint } from "../command/rehearse.ts"

const COMMAND_BYTES = 60

const HIDERS: Record<Joint, { name: string; advice: string }> = {
  "|": { name: "the pipe", advice: "Leave the pipe out, or start with `set -o pipefail;`." },
  "||": { name: "`||`", advice: "Leave out `||` and what follows it, or end that with `exit 1`." },
  ";": { name: "the next command", advice: "Join the commands with `&&`, or start with `set -e;`." },
  "&": { name: "`&`", advice: "Run the test in the foreground, without `&`." },
  if: { name: "`if`", advice: "Give the command by itself, or end the failing branch with `exit 1`." },
  loop: { name: "the loop", advice: "Put `|| exit 1` behind the command in the loop." },
}

/** A clause about the check, such as "it tests nothing". */
export function flawText(flaw: Flaw): string {
  switch (flaw.kind) {
    case "tests_nothing":
      return "it tests nothing"
    case "hides_failure":
      return `${HIDERS[flaw.by].name} hides a failure of \`${clip(plain(flaw.command), COMMAND_BYTES)}\``
    case "unfinished":
      return flaw.lacks === "quote" ? "a quote is not closed" : "its last command is missing"
  }
}

/** One sentence. */
export function flawAdvice(flaw: Flaw): string {
  switch (flaw.kind) {
    case "tests_nothing":
      return "Give a command that fails while the task is not done, or give no check."
    case "hides_failure":
      return HIDERS[flaw.by].advice
    case "unfinished":
      return "Write the whole command, as you would in a shell."
  }
}
