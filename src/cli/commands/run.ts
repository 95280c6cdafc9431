import { type Command, InvalidArgumentError, Option } from "commander"
import { refuseSecondRunner, takeLease, updateLease } from "../../app/run/lease.ts"
import { outlineRun, type RunFlags, type RunOutline } from "../../app/run/outline.ts"
import { Runner, type RunResult } from "../../app/run/run.ts"
import { Unavailable } from "../../common/errors.ts"
import { parseBudget } from "../../ledger/budget.ts"
import { pauseText } from "../../runner/present/reasons.ts"
import { statusOf } from "../../runner/status.ts"
import { examples } from "../options.ts"
import { fail, print, printJSON, warn } from "../output.ts"
import { RunAlerts } from "../run/alerts.ts"
import { detach, isDetached, tellParent } from "../run/detach.ts"
import { dryRunLines } from "../run/dry-run.ts"
import { endingLines, runJSON } from "../run/ending.ts"
import { Progress } from "../run/progress.ts"

const UNFINISHED = 4
const MOST_WORKERS = 32
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const

interface Flags extends Pick<RunFlags, "setup" | "parallel" | "each" | "model" | "agent" | "branch"> {
  check?: string[]
  budget?: string
  anyOrder?: boolean
  auto?: boolean
  dryRun?: boolean
  detach?: boolean
  json?: boolean
}

export function addRun(program: Command): void {
  const collect = (command: string, earlier: string[] = []) => [...earlier, command.trim()]
  program
    .command("run")
    .description("work through a Markdown plan with fresh agents, and leave one checked branch")
    .argument("<file>", "a Markdown checklist that is committed")
    .option("--check <command>", "must pass before each merge (repeatable)", collect)
    .option("--setup <command>", "prepares a worktree (default: the project's start script in OpenCode)")
    .option("--budget <amount>", 'for the whole run: dollars, or such as "20M tokens"')
    .option("--parallel <n>", "at most this many jobs at once, where the plan allows", readWorkers, 1)
    .addOption(new Option("--each <unit>", "what a job is").choices(["section", "task"]).default("section"))
    .option("--any-order", "only stated dependencies order the jobs")
    .option("--model <provider/model>", "as in `opencode run`")
    .option("--agent <name>", "as in `opencode run`")
    .option("--auto", "allow whatever your rules would ask about")
    .option("--branch <name>", "default: logbook/ and a name from the file's path")
    .option("--dry-run", "show the jobs, their order and every command, and do nothing")
    .option("--detach", "go on in the background; `logbook stop FILE` ends it")
    .option("--json", "at the end, print the jobs as JSON")
    .addHelpText("after", "\nExit code: 0 all is merged, 4 some tasks are not, 64 refused, 69 OpenCode cannot be used.")
    .addHelpText(
      "after",
      examples(
        "logbook run PLAN.md --dry-run",
        'logbook run PLAN.md --setup "npm ci" --check "npm test" --budget 10 --parallel 2',
      ),
    )
    .action(runCommand)
}

async function runCommand(file: string, given: Flags): Promise<void> {
  const { check: checks = [], anyOrder = false, auto = false, json = false } = given
  const budget = given.budget === undefined ? undefined : parseBudget(given.budget)
  const flags: RunFlags = { ...given, checks, budget, anyOrder, auto }
  const outline = await outlineRun(process.cwd(), file, flags)
  if (!isDetached()) for (const note of outline.notes) warn(note)

  if (given.dryRun) {
    if (json) printJSON(runJSON(outline, statusOf(outline.jobs, outline.state, false)))
    else print(await dryRunLines(outline, flags))
  } else if (given.detach && !isDetached()) {
    refuseSecondRunner(outline.folder, outline.name)
    await detach(outline, json)
  } else {
    await takeLease(outline.folder, outline.name)
    try {
      await carryOut(outline, flags, json)
    } finally {
      // A lease that stays, as on a full disk, names a process that has ended.
      await updateLease(outline.folder, { runner: undefined }).catch(() => {})
    }
  }
}

async function carryOut(outline: RunOutline, flags: RunFlags, json: boolean): Promise<void> {
  const alerts = new RunAlerts(outline)
  const runner = new Runner(outline, flags, {
    busy: (text) => progress.busy(text),
    logged(event) {
      if (event.type === "began") tellParent()
      progress.logged(event)
      alerts.logged(event)
    },
    needsPerson(text) {
      progress.needsPerson(text)
      alerts.needsPerson(text)
    },
  })
  const progress: Progress = new Progress(outline, runner.lookout, json ? process.stderr : process.stdout)
  let wasStopped = false
  const stop = () => {
    wasStopped = true
    progress.busy("Stopping the agents")
    runner.stop()
  }
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  const result = await runner.run().finally(() => progress.close())
  for (const signal of STOP_SIGNALS) process.off(signal, stop)

  const error = result.error ?? refusalOf(outline, result)
  if (error && !result.hasBegun) throw error
  if (result.hasBegun && !wasStopped) await alerts.ended(result, error)
  if (json) printJSON(runJSON(outline, result.jobs))
  else print(await endingLines(outline, result))
  if (error) fail(error)
  else if (result.open > 0) process.exitCode = UNFINISHED
}

function refusalOf({ log }: RunOutline, { hasBegun }: RunResult): Error | undefined {
  const text = hasBegun ? log.read().refusal() : undefined
  return text
    ? new Unavailable(`${pauseText({ kind: "provider_refused", text })} Mend that, and run this again.`)
    : undefined
}

function readWorkers(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MOST_WORKERS) return Number(text)
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_WORKERS}.`)
}
