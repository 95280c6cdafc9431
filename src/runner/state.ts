// Where a run stands, as that follows from its log.
import { type Budget, isUsedUp, type Spent, sumSpent } from "../ledger/budget.ts"
import type { AgentsCheck, JobEvent, LoggedEvent, Pass, Started } from "./events.ts"

export interface JobState extends Omit<Started, "type"> {
  key: string
  last: JobEvent & { at: number }
  attempts: number
  /** Every session that it has had. The last is `sessionID`. */
  sessions: string[]
  /** The earlier tasks that it broke. */
  joined: Started["tasks"]
  reports: string[]
  /** Its branch held work when its agent last finished. */
  hasWork?: boolean
  /** Its agent has been told once that git ignores files which it wrote. It may have meant that. */
  knowsOfIgnored?: boolean
  /** How many turns in a row the provider has cut short. */
  refusals: number
  /** Spent on it while a command ran, up to its last event. */
  ms: number
}

export class RunState {
  /** By key, each job that has been started. */
  readonly jobs = new Map<string, JobState>()
  /** By session. */
  readonly spending = new Map<string, Spent>()
  /** By the task's address. */
  readonly agentsChecks = new Map<string, AgentsCheck>()
  /** The latest commit that is known to pass, and what passed on it. */
  sound: { commit: string; passes: Pass[] } | undefined
  budget: Budget | undefined
  baselineSessionID: string | undefined
  hasEnded = false

  take(event: LoggedEvent): void {
    switch (event.type) {
      case "began":
        this.budget = event.budget
        for (const job of this.jobs.values()) renew(job, event, this.hasEnded)
        this.hasEnded = false
        return
      case "spent":
        return void this.spending.set(event.sessionID, event.spent)
      case "baseline_started":
        this.baselineSessionID = event.sessionID
        return
      case "baseline_ended":
        this.baselineSessionID = undefined
        this.sound = event
        return
      case "ended":
        this.hasEnded = true
        return
      default:
        this.takeForJob(event)
    }
  }

  spent(sessions: Iterable<string> = this.spending.keys()): Spent {
    return sumSpent([...sessions].flatMap((id) => this.spending.get(id) ?? []))
  }

  isOverBudget(): boolean {
    return this.budget !== undefined && isUsedUp(this.budget, this.spent())
  }

  /** The jobs that hold a worktree and a session. */
  live(): JobState[] {
    return [...this.jobs.values()].filter(({ last }) => last.type !== "closed")
  }

  /** The sessions that may yet spend. */
  liveSessions(): string[] {
    return [
      ...this.live().map(({ sessionID }) => sessionID),
      ...(this.baselineSessionID ? [this.baselineSessionID] : []),
    ]
  }

  /** What the provider said, if it has refused in a way that waiting cannot cure. */
  refusal(): string | undefined {
    for (const { last } of this.jobs.values())
      if (last.type === "paused" && last.pause.kind === "provider_refused") return last.pause.text
    return undefined
  }

  private takeForJob({ job: key, ...event }: Extract<LoggedEvent, { job: string }>): void {
    const job = this.jobs.get(key)
    if (event.type === "started") {
      const { type: _, at: __, ...started } = event
      const { attempts = 0, sessions = [], reports = [], ms = 0 } = job ?? {}
      const counts = { attempts: attempts + 1, sessions: [...sessions, event.sessionID], refusals: 0, ms }
      this.jobs.set(key, { ...started, ...counts, key, last: event, joined: [], reports })
      return
    }
    if (!job) return
    const { last } = job
    Object.assign(job, { last: event, ms: job.ms + Math.max(0, event.at - last.at) })
    if (event.type === "prompted" && last.type === "set_back") job.attempts++
    if (last.type === "prompted") job.refusals = event.type === "paused" ? job.refusals + 1 : 0
    if (event.type === "finished" && event.report) job.reports.push(event.report)
    if (event.type === "finished") job.hasWork = event.hasWork ?? job.hasWork
    if (event.type === "set_back" && event.setback.kind === "ignored") job.knowsOfIgnored = true
    if (event.type === "set_back") job.joined.push(...(event.joined ?? []))
    if (event.type === "closed" && event.commit && last.type === "gated") {
      this.sound = last
      for (const check of last.agentsChecks) this.agentsChecks.set(check.address, check)
    }
  }
}

/** A new command tries again what stopped the last one. After a run has ended, unmerged jobs get new attempts. */
function renew(job: JobState, { at, open }: { at: number; open: string[] }, hadEnded: boolean): void {
  const { last } = job
  job.last = last.type === "paused" ? { type: "paused", pause: { kind: "halted" }, at } : { ...last, at }
  job.refusals = 0
  if (last.type !== "closed") {
    // The attempt that it is in goes on. After a setback, the next prompt begins one.
    if (hadEnded) job.attempts = last.type === "set_back" ? 0 : 1
  } else if (open.includes(job.key) && (hadEnded || last.state === "merged")) job.attempts = 0
}

/** Whether the job is yet to be started, or to be started anew. */
export function isFresh(job: JobState | undefined): boolean {
  return job === undefined || (job.last.type === "closed" && job.attempts === 0)
}
