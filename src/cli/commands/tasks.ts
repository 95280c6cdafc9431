import { type Command, Option } from "commander"
import { plain, wrap } from "../../common/text.ts"
import { count, some } from "../../common/words.ts"
import { toMarkdown } from "../../plan/markdown/export.ts"
import { STATUSES } from "../../plan/model/task.ts"
import { counts, describeHistory, type HistoryLine } from "../../plan/present/describe.ts"
import { readHistory, readPlan } from "../../plan/store/peek.ts"
import { planFiles } from "../../plan/store/plan-file.ts"
import { examples, SESSION } from "../options.ts"
import { columns, paint, print, printJSON, warn } from "../output.ts"
import { planLines } from "../render/plan.ts"
import { resolveSessionID } from "../session-arg.ts"
import { importChecklist, setStatus } from "./tasks-edit.ts"

interface Flags {
  markdown?: boolean
  history?: boolean
  json?: boolean
}

const EXAMPLES = examples(
  "logbook tasks bvwAN",
  "logbook tasks bvwAN --markdown > PLAN.md",
  "logbook tasks set bvwAN T2 done",
  "logbook tasks import bvwAN PLAN.md",
)

export function addTasks(program: Command): void {
  const tasks = program
    .command("tasks")
    .description("print or edit a session's plan")
    .usage("<session> [options]")
    .argument("<session>", SESSION)
    .addOption(new Option("--markdown", "print a Markdown checklist").conflicts(["history", "json"]))
    .option("--history", "print every change and its author")
    .option("--json", "print the tasks or changes as JSON")
    .addHelpText("after", EXAMPLES)
    .action(async (session: string, flags: Flags) => {
      const sessionID = await resolveSessionID(session)
      if (flags.history) printHistory(sessionID, flags)
      else printPlan(sessionID, flags)
    })

  tasks
    .command("set")
    .description("set a task's status")
    .argument("<session>", SESSION)
    .argument("<id>", "the task's id")
    .argument("<status>", STATUSES.join(", "))
    .option("--json", "print the stored tasks")
    .action(async (session: string, id: string, status: string, _: Flags, command: Command) => {
      await setStatus(await resolveSessionID(session), id, status, command.optsWithGlobals())
    })

  tasks
    .command("import")
    .summary("add a Markdown checklist's tasks")
    .description("add a Markdown checklist's tasks; nothing is removed, moved or reopened")
    .argument("<session>", SESSION)
    .argument("<file>", "the checklist, or - for standard input")
    .option("--json", "print the stored tasks")
    .action(async (session: string, file: string, _: Flags, command: Command) => {
      await importChecklist(await resolveSessionID(session), file, command.optsWithGlobals())
    })
}

function printPlan(sessionID: string, { markdown, json }: Flags): void {
  const { tasks, warning } = readPlan(sessionID)
  if (warning) warn(`${warning}\n  ${planFiles(sessionID).plan}`)
  if (json) printJSON(tasks)
  else if (markdown) process.stdout.write(toMarkdown(tasks))
  else print([...planLines(tasks, columns()), paint("dim", counts(tasks))])
}

function printHistory(sessionID: string, { json }: Flags): void {
  const unreadable: string[] = []
  const changes = readHistory(sessionID, process.env, (line) => unreadable.push(String(line)))
  if (unreadable.length > 0) {
    const where = `${unreadable.length === 1 ? "line" : "lines"} ${some(unreadable, 10)}`
    warn(`Skipped ${count(unreadable.length, "unreadable line")} of ${planFiles(sessionID).history}: ${where}.`)
  }
  if (json) printJSON(changes)
  else print(changes.length > 0 ? describeHistory(changes).flatMap(historyLines) : "The plan has no history.")
}

function historyLines({ at, by, text }: HistoryLine): string[] {
  const time = localTime(new Date(at))
  const author = by.padEnd("outside".length)
  const hanging = " ".repeat(`${time}  ${author}  `.length)
  const [first, ...rest] = wrap(plain(text), Math.max(20, columns() - hanging.length))
  return [`${paint("dim", time)}  ${paint("cyan", author)}  ${first}`, ...rest.map((row) => hanging + row)]
}

function localTime(date: Date): string {
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
  return shifted.toISOString().slice(0, 19).replace("T", " ")
}
