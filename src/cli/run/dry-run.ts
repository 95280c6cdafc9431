// `--dry-run`: the jobs, their order and every command that will run.
import { startScript } from "../../app/run/host-setup.ts"
import type { RunFlags, RunOutline } from "../../app/run/outline.ts"
import { plain, truncate, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { count, some } from "../../common/words.ts"
import { budgetText } from "../../ledger/budget.ts"
import { byID } from "../../plan/model/task.ts"
import { checkedTasks, withTicks } from "../../runner/job-plan.ts"
import { statusOf } from "../../runner/status.ts"
import { dueCommands } from "../../runner/steps/checks.ts"
import { columns, paint } from "../output.ts"
import { afterText } from "./view.ts"

const INDENT = "     "

export async function dryRunLines(outline: RunOutline, flags: RunFlags): Promise<string[]> {
  const { name, branch, plan, jobs, state } = outline
  const room = Math.max(20, columns() - INDENT.length)
  const known = byID(plan)
  const open = jobs.flatMap(({ tasks }) => tasks.flatMap(({ id }) => known.get(id) ?? []))
  const facts = [
    `${count(open.length, "task")} in ${count(jobs.filter(({ tasks }) => tasks.length > 0).length, "job")}`,
    flags.parallel > 1 ? `up to ${flags.parallel} at once` : "one at a time",
    flags.budget ? `at most ${budgetText(flags.budget)}` : "no budget",
  ]
  const jobLines = statusOf(jobs, state, false).flatMap(({ job, state }, index) => {
    const aside = state === "merged" ? "merged" : afterText(job.after, jobs)
    const title = truncate(plain(job.title), room - aside.length - 2)
    const tasks = job.tasks.map(({ id }) => {
      const mark = known.get(id)?.status === "blocked" ? " (blocked)" : ""
      return INDENT + truncate(plain(`${id}${mark} ${known.get(id)?.summary}`), room)
    })
    return [`${String(index + 1).padStart(3)}  ${paint("bold", title)}  ${paint("dim", aside)}`.trimEnd(), ...tasks]
  })

  const setup = flags.setup ?? (await startScript(outline.directory).catch(() => null))
  const due = dueCommands(checkedTasks(withTicks(plan, open), [...state.agentsChecks.values()]), flags.checks)
  const commandLines = (command: string, when: string) => [
    ...wrap(spelledOutLine(command), room).map((line, index) => (index === 0 ? "  $  " : INDENT) + line),
    ...wrap(when, room).map((line) => INDENT + paint("dim", line)),
  ]
  const commands = [
    ...(setup ? commandLines(setup, "sets each worktree up") : []),
    ...[...due].flatMap(([command, checked]) => {
      const ids = some(
        checked.map(({ task }) => plain(task.id)),
        6,
      )
      return commandLines(
        command,
        flags.checks.includes(command)
          ? "before any work, and before each merge"
          : `checks ${ids}, before each merge from then on`,
      )
    }),
    ...(setup === null ? ["  The project's start script in OpenCode, if it has one, sets each worktree up."] : []),
    "  Agents may add checks of their own. Your permission rules hold for every check.",
  ]
  return [
    paint("bold", `${plain(name)} → ${plain(branch)}`),
    paint("dim", facts.join(" · ")),
    ...(jobLines.length > 0 ? ["", ...jobLines] : []),
    "",
    paint("bold", "Commands"),
    ...commands,
  ]
}
