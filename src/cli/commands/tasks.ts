import { type Command, Option } from "commander"
import { readPlanWithClaims } from "../../app/plans/read.ts"
import { readTaskFacts, withStandings } from "../../app/work/task-facts.ts"
import { plain, wrap } from "../../common/text.ts"
import { count, some } from "../../common/words.ts"
import { readContinuation } from "../../plan/continuation.ts"
import { toMarkdown } from "../../plan/markdown/export.ts"
import { STATUSES } from "../../plan/model/task.ts"
import { planFiles } from "../../plan/paths.ts"
import type { Plan } from "../../plan/plan.ts"
import { counts, describeHistory, type HistoryLine } from "../../plan/present/describe.ts"
import type { PlanFacts } from "../../plan/present/row.ts"
import { readHistory } from "../../plan/reader.ts"
import { examples, SESSION } from "../options.ts"
import { columns, paint, print, printJSON, warn } from "../output.ts"
import { warnOfFlaws } from "../plan-warnings.ts"
import { planLines } from "../render/plan.ts"
import { directoryOf, resolveSessionID } from "../session-arg.ts"
import { addTask, importChecklist, openPlanFile, setTask } from "./tasks-edit.ts"

interface Flags {
  markdown?: boolean
  history?: boolean
  json?: boolean
}

const CHECK = "a command that must exit 0 before the agent can finish the task"

const EXAMPLES = examples(
  "logbook tasks bvwAN",
  "logbook tasks bvwAN --markdown > PLAN.md",
  "logbook tasks set bvwAN T2 done",
  'logbook tasks add bvwAN "Keep the tests green" --check "npm test"',
  "logbook tasks open . specs/refunds/tasks.md",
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
      else await printPlan(sessionID, flags)
    })

  tasks
    .command("add")
    .description("add a task")
    .argument("<session>", SESSION)
    .argument("<summary>", "what is to be done")
    .option("--parent <id>", "put it below this task")
    .option("--check <command>", CHECK)
    .option("--json", "print the stored tasks")
    .action(async (session: string, summary: string, _: Flags, command: Command) => {
      await addTask(await resolveSessionID(session), summary, command.optsWithGlobals())
    })

  tasks
    .command("set")
    .description("set a task's status, note or check")
    .argument("<session>", SESSION)
    .argument("<id>", "the task's id")
    .argument("[status]", STATUSES.join(", "))
    .option("--note <text>", 'a note for the agent; "" removes it')
    .option("--check <command>", `${CHECK}; "" removes it`)
    .option("--json", "print the stored tasks")
    .action(async (session: string, id: string, status: string | undefined, _: Flags, command: Command) => {
      const flags = command.optsWithGlobals()
      if ([status, flags.note, flags.check].every((given) => given === undefined)) {
        command.error("error: missing required argument 'status', or else --note or --check")
      }
      await setTask(await resolveSessionID(session), id, status, flags)
    })

  tasks
    .command("open")
    .summary("make a Markdown file the plan")
    .description("make a Markdown file the plan, in place of its tasks; its boxes are ticked as they are done")
    .argument("<session>", SESSION)
    .argument("<file>", "a checklist in the session's worktree")
    .option("--json", "print the stored tasks")
    .action(async (session: string, file: string, _: Flags, command: Command) => {
      await openPlanFile(await resolveSessionID(session), file, command.optsWithGlobals())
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

async function printPlan(sessionID: string, { markdown, json }: Flags): Promise<void> {
  const plan = readPlanWithClaims(sessionID)
  const { tasks, file, warning } = plan
  if (warning) warn(file?.unreadable ? warning : `${warning}\n  ${planFiles(sessionID).plan}`)
  warnOfFlaws(plan)
  if (markdown) return void process.stdout.write(toMarkdown(tasks))
  const mayHaveProof = file || tasks.some(({ check }) => check)
  const facts = await readTaskFacts(sessionID, plan, mayHaveProof ? directoryOf(sessionID) : undefined)
  if (json) printJSON(withStandings(tasks, facts))
  else printRows(sessionID, plan, facts)
}

function printRows(sessionID: string, { tasks, file }: Plan, facts: PlanFacts): void {
  const continued = readContinuation(sessionID)
  const footer = [
    counts(tasks),
    file && `Kept in ${file.path}.`,
    continued &&
      `Continued in ${continued.title ? `"${continued.title}" (${continued.sessionID})` : continued.sessionID}.`,
  ]
  const lines = planLines(tasks, columns(), facts)
  print([...lines, paint("dim", plain(footer.filter(Boolean).join(" ")))])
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
