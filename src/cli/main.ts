// The `logbook` command. Each command's file describes it, and only the file that is needed gets loaded.
import { Command, CommanderError } from "commander"
import { VERSION } from "../common/version.ts"
import { examples } from "./options.ts"
import { EXIT, endWithStdout, fail, warn } from "./output.ts"

const COMMANDS = new Map<string, () => Promise<(program: Command) => unknown>>([
  ["sessions", async () => (await import("./commands/sessions.ts")).addSessions],
  ["run", async () => (await import("./commands/run.ts")).addRun],
  ["show", async () => (await import("./commands/show.ts")).addShow],
  ["summary", async () => (await import("./commands/summary.ts")).addSummary],
  ["diff", async () => (await import("./commands/diff.ts")).addDiff],
  ["verify", async () => (await import("./commands/verify.ts")).addVerify],
  ["status", async () => (await import("./commands/status.ts")).addStatus],
  ["answer", async () => (await import("./commands/steer.ts")).addAnswer],
  ["send", async () => (await import("./commands/steer.ts")).addSend],
  ["stop", async () => (await import("./commands/steer.ts")).addStop],
  ["wait", async () => (await import("./commands/wait.ts")).addWait],
  ["resume", async () => (await import("./commands/resume.ts")).addResume],
  ["tasks", async () => (await import("./commands/tasks.ts")).addTasks],
  ["research", async () => (await import("./commands/research.ts")).addResearch],
  ["report", async () => (await import("./commands/report.ts")).addReport],
  ["adapter", async () => (await import("./commands/adapter.ts")).addAdapter],
  ["install", async () => (await import("./commands/install.ts")).addInstall],
  ["uninstall", async () => (await import("./commands/install.ts")).addUninstall],
  ["config", async () => (await import("./commands/config.ts")).addConfig],
  ["doctor", async () => (await import("./doctor/doctor.ts")).addDoctor],
])
const OWN_FLAGS = ["-h", "--help", "-V", "--version"]

const EXAMPLES = examples(
  "logbook                          which session needs me?",
  "logbook --watch                  the same, live, with keys to answer",
  "logbook --state waiting --json   for more filters: logbook sessions --help",
  "logbook show uF3lvS              one session, by a unique part of its id or title",
  "logbook answer . --allow         allow what this directory's latest session asks",
  "logbook wait uF3lvS && npm test  go on when the agent has finished",
  "logbook run PLAN.md --budget 10  work through a plan, and leave one checked branch",
  "logbook summary                  what was done, proven and spent in the last day",
  "logbook report                   this project's work and research as one HTML page",
)

export async function main(argv: readonly string[]): Promise<void> {
  endWithStdout()
  const words = withDefault(argv.slice(2))
  try {
    const program = await programFor(words[0] ?? "")
    await program.parseAsync(words, { from: "user" })
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.refused
    else fail(error)
  }
}

/** Not commander's default command, which would take a mistyped command for an argument and suggest nothing. */
function withDefault(words: readonly string[]): readonly string[] {
  const [first, second, ...completed] = words
  if (first === "complete" && second === "--") return [first, second, ...withDefault(completed)]
  const unnamed = first === undefined || (first.startsWith("-") && !OWN_FLAGS.includes(first))
  return unnamed ? ["sessions", ...words] : words
}

async function programFor(name: string): Promise<Command> {
  const program = new Command("logbook")
    .description("What OpenCode's sessions plan, what they have learned, and which one needs you.")
    .version(VERSION)
    .addHelpText("after", EXAMPLES)
    .exitOverride()
    .showHelpAfterError("Add --help to see what it takes.")
    .configureOutput({ outputError: (message) => warn(message.replace(/^error: /, "").trimEnd()) })
  const named = COMMANDS.get(name)
  for (const load of named ? [named] : COMMANDS.values()) (await load())(program)
  if (!named) await (await import("./commands/complete.ts")).addComplete(program)
  return program
}
