// Runs a command through OpenCode's own shell tool, so that its permission rules, prompts and interrupts all hold.
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import { COMMAND_TIMEOUT_MS, type CommandOptions, type CommandResult } from "../../app/commands/execution.ts"
import { Refusal } from "../../common/errors.ts"
import { isFields } from "../../common/loose.ts"
import { resultInBackground, shellOf, stillRunning } from "./background.ts"

/** What the shell tool adds to a command's own output. */
const NO_OUTPUT = /^\(no output\)/
const CUT_SHORT = /\n\n\[showing lines [^\n]*; full output saved to ([^\n]+)\]$/
const TIMED_OUT = /\n\nCommand exceeded timeout of [^\n]*$/

interface ShellOutput {
  output: string
  exit?: number
  timeout?: boolean
  truncated: boolean
}

/** `input` and `context` are those of our own tool's call. */
export async function runInShell(
  ctx: Plugin.Context,
  { input, context }: { input: unknown; context: ToolContext },
  command: string,
  { timeout = COMMAND_TIMEOUT_MS, onStart }: CommandOptions = {},
): Promise<CommandResult> {
  // The permission prompt shows the call's own `command`, if it has one, whatever is about to run.
  if (isFields(input) && typeof input.command === "string" && input.command.trim() !== command.trim()) {
    throw new Refusal('"command" is not an argument of this call. Send the call again without it.')
  }
  const shell = (await ctx.tool.list()).find(({ id }) => id === "shell")
  if (!shell) throw new Error("OpenCode has no shell tool to run this with. Set Logbook's option runCommands to false.")

  let shellID: unknown
  const progress: ToolContext["progress"] = (update) => {
    shellID ??= update.shellID
    if (update.shellID) onStart?.()
    return context.progress(update)
  }
  // No event tells of this inner call. signals.ts reads these two reports, to show its permission and find a loop.
  await context.progress({ command })
  const { output } = await shell.execute({ command, timeout }, { ...context, progress })
  const running = stillRunning(output)
  const result = running ? await resultInBackground(running, timeout, context.signal) : commandResult(output)
  await context.progress({ command, exit: result.exit, output: result.output })
  return { ...result, outputFile: result.outputFile ?? shellOf(String(shellID)).file }
}

/** Reads the `output` of the shell tool's result. */
export function commandResult(shellOutput: unknown): CommandResult {
  const { output, exit, timeout: timedOut = false, truncated } = shellOutput as ShellOutput
  const own = timedOut ? output.replace(TIMED_OUT, "") : output
  return {
    exit: timedOut ? null : (exit ?? null),
    timedOut,
    output: own.replace(truncated ? CUT_SHORT : NO_OUTPUT, ""),
    truncated,
    outputFile: truncated ? CUT_SHORT.exec(own)?.[1] : undefined,
  }
}
