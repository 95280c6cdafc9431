// The `logbook` command. Each command's file describes it, and loads what is heavy only when it runs.
import { createRequire } from "node:module"
import { Command, CommanderError } from "commander"
import { EXIT, endWithStdout, fail, warn } from "./output.ts"
import { addTasks } from "./tasks.ts"

const { version }: { version: string } = createRequire(import.meta.url)("../../package.json")

export async function main(argv: readonly string[]): Promise<void> {
  endWithStdout()
  try {
    await program().parseAsync(argv)
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.refused
    else fail(error)
  }
}

function program(): Command {
  const logbook = new Command("logbook")
    .description("Shows what OpenCode's sessions plan, what they have learned, and which one needs you.")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (message) => warn(message.replace(/^error: /, "").trimEnd()) })
  addTasks(logbook)
  return logbook
}
