import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Command } from "commander"
import { Proofs } from "../../app/proof/proofs.ts"
import { checksOfDoneTasks, type DueCheck, verify } from "../../app/proof/verify.ts"
import { Refusal } from "../../common/errors.ts"
import { plain, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { count, some } from "../../common/words.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import { changedText, howItEnded, testsText } from "../../proof/present/run.ts"
import { hasPassed, type Run } from "../../proof/runs/run.ts"
import { examples, SESSION } from "../options.ts"
import { columns, paint, print, printJSON, warn } from "../output.ts"
import { resolvePlan } from "../plan-arg.ts"
import { warnOfFlaws } from "../plan-warnings.ts"

const FAILED = 1
const INDENT = "    "

interface Flags {
  yes?: boolean
  json?: boolean
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("run the done tasks' checks on the present code")
    .argument("[plan]", `a Markdown file, or ${SESSION}`, ".")
    .option("--yes", "run the commands that an agent wrote without asking")
    .option("--json", "print each command's exit code and tasks")
    .addHelpText("after", "\nExit code: 0 all pass, 1 some do not.")
    .addHelpText("after", examples("logbook verify", "logbook verify specs/refunds/tasks.md"))
    .action(async (name: string, { yes, json }: Flags) => {
      const proofs = new Proofs()
      const { plan, proof } = await resolvePlan(name, proofs)
      const { worktree, folder, planFile } = proof.evidence.site
      const directory = join(worktree, folder)
      const due = checksOfDoneTasks(proof)
      if (plan.file?.unreadable) throw new Refusal(plan.warning)
      if (plan.warning) warn(plan.warning)
      warnOfFlaws(plan)
      if (due.length > 0 && !existsSync(directory))
        throw new Refusal(`The session's directory, ${directory}, is gone. Name its plan's file in another checkout.`)
      if (!yes) await confirm(due.filter(({ isAgents }) => isAgents))

      const results = []
      for (const check of due) {
        const run = await verify(check, { directory, planFile }, proofs)
        results.push({ check, run })
        if (!json) print(resultLines(check, run))
      }
      const failed = results.filter(({ run }) => !hasPassed(run)).length
      if (failed > 0) process.exitCode = FAILED
      if (json) return printJSON(results.map(({ check, run }) => resultJSON(check, run)))
      const checked = new Set(due.flatMap(({ tasks }) => tasks.map(({ id }) => id)))
      const unchecked = withoutGroups(plan.tasks).filter(({ id, status }) => status === "done" && !checked.has(id))
      print(closingLine(due.length, failed, unchecked.length))
    })
}

async function confirm(agents: readonly DueCheck[]): Promise<void> {
  if (agents.length === 0) return
  const listed = agents.map(({ command }) => `\n  ${spelledOutLine(command)}`).join("")
  const notice = `An agent wrote ${agents.length === 1 ? "this command" : "these commands"}. No permission rule applies here:${listed}`
  if (!process.stdin.isTTY || !process.stderr.isTTY) throw new Refusal(`${notice}\nTo run them, add --yes.`)
  warn(notice)
  const prompts = await import("@clack/prompts")
  const answer = await prompts.confirm({ message: "Run them?", initialValue: false, output: process.stderr })
  if (answer !== true) throw new Refusal("Nothing was run.")
}

function resultLines({ command, tasks }: DueCheck, run: Run): string[] {
  const passed = hasPassed(run)
  const ids = some(
    tasks.map(({ id }) => plain(id)),
    12,
  )
  const facts = [ids, (passed && testsText(run)) || howItEnded(run), changedText(run)].filter(Boolean).join(" · ")
  const room = Math.max(20, columns() - INDENT.length)
  const [first, ...rest] = wrap(spelledOutLine(command), room)
  const output = passed ? [] : run.output.split("\n").filter(Boolean)
  return [
    `${passed ? paint("green", "[✓]") : paint("red", "[✗]")} ${first}`,
    ...rest.map((line) => INDENT + line),
    ...wrap(facts, room).map((line) => INDENT + paint("dim", line)),
    ...output.map((line) => `${INDENT}${paint("dim", "│")} ${plain(line)}`),
  ]
}

function resultJSON({ command, tasks }: DueCheck, run: Run): object {
  const fault = run.exit === 0 && !hasPassed(run) && { fault: howItEnded(run) }
  return { command, exit: run.exit, tasks: tasks.map(({ id }) => id), ...fault }
}

function closingLine(checks: number, failed: number, unchecked: number): string {
  if (checks === 0) return "No done task has a check that can fail, so nothing is proven."
  const rest = unchecked > 0 ? ` ${count(unchecked, "done task has", "done tasks have")} no check that can fail.` : ""
  return `${checks - failed} of ${count(checks, "check")} passed.${rest}`
}
