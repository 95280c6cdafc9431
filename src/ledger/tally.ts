// A tally is what the steps of a ledger add up to for one task.
import type { Step } from "./steps.ts"

export interface Spending {
  /** In US dollars. */
  cost: number
  tokens: number
  /** Working time, without idle time and waits for a person. */
  seconds: number
}

export interface Tally extends Spending {
  /** From the top of the worktree. */
  files: Set<string>
  /** Those that lie outside it. */
  outside: Set<string>
  /** Some of the files may be another task's or session's. */
  shared: boolean
  /** Its commands ran without snapshots, so `files` may lack some. */
  unseenChanges: boolean
  lastCommand?: Step["commands"][number]
}

export function emptyTally(): Tally {
  return { cost: 0, tokens: 0, seconds: 0, files: new Set(), outside: new Set(), shared: false, unseenChanges: false }
}

/** By task key. Work for no task is left out. */
export function talliesOf(steps: readonly Step[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>()
  const tallyOf = (key: string): Tally => {
    const tally = tallies.get(key) ?? emptyTally()
    tallies.set(key, tally)
    return tally
  }
  for (const step of steps) {
    for (const tally of step.tasks.map(tallyOf)) {
      tally.cost += step.cost / step.tasks.length
      tally.tokens += step.tokens / step.tasks.length
      tally.seconds += step.seconds / step.tasks.length
      tally.unseenChanges ||= Boolean(step.unseenChanges)
    }
    for (const { path, tasks, contested } of step.files) {
      for (const tally of tasks.map(tallyOf)) {
        tally.files.add(path)
        tally.shared ||= tasks.length > 1 || Boolean(contested)
      }
    }
    for (const { path, tasks } of step.outside ?? []) for (const key of tasks) tallyOf(key).outside.add(path)
    for (const command of step.commands) for (const key of command.tasks) tallyOf(key).lastCommand = command
  }
  return tallies
}

export function sumOf(parts: readonly Spending[]): Spending {
  const sum = (name: keyof Spending) => parts.reduce((total, part) => total + part[name], 0)
  return { cost: sum("cost"), tokens: sum("tokens"), seconds: sum("seconds") }
}
