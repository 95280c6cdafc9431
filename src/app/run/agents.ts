// A run's workers, as sessions of OpenCode 2's background service.
import { setTimeout as delay } from "node:timers/promises"
import { Refusal } from "../../common/errors.ts"
import type { JobLink } from "../../plan/history/history.ts"
import { jobOf } from "../../plan/history/job.ts"
import { progress } from "../../plan/model/progress.ts"
import type { Task } from "../../plan/model/task.ts"
import { readPlan } from "../../plan/reader.ts"
import type { RunLog } from "../../runner/log.ts"
import type { Agents, CheckResult, Reopened, TurnEnd } from "../../runner/ports.ts"
import { runChecksPrompt } from "../../runner/present/prompts.ts"
import { readBudgetRecord } from "../../sessions/budget/record.ts"
import { joinAccount } from "../account/roster.ts"
import type { Proofs } from "../proof/proofs.ts"
import { type Connection, isThere } from "./connection.ts"
import { callPlugin, lackedIn, type WorkerChoice } from "./host-setup.ts"
import { newID } from "./ids.ts"
import type { Lookout } from "./lookout.ts"
import type { GateJudgement } from "./rpc.ts"
import { endingOf, type HostMessage } from "./turn-end.ts"
import { assignJob, doubtsOf, reopenTasks } from "./worker-plan.ts"

const POLL_MS = 250
const FORBIDDEN = {
  denied: "is denied by a permission rule",
  rejected: "was not allowed to run",
  forbidden: "may not be run by this agent",
  unseen: "was not run: Logbook only observes here, and the agent did not run it when asked",
}

export interface AgentsNeeds {
  host: Connection
  lookout: Lookout
  log: RunLog
  proofs: Proofs
  /** Where the person is. */
  directory: string
  /** The plan's file, as an absolute path, and as a worker's plan names it. */
  planFile: string
  link: Omit<JobLink, "keptOn">
  choice: WorkerChoice
  /** Allow whatever a rule would ask about. */
  auto: boolean
  signal: AbortSignal
}

interface HostSession extends Partial<WorkerChoice> {
  location: { directory: string }
}

export class OpenCodeAgents implements Agents {
  readonly newID = newID
  /** By session: its directory, and the service that has been given its environment. */
  private readonly adopted = new Map<string, { directory: string; pid: number | undefined }>()

  constructor(private readonly needs: AgentsNeeds) {}

  async open({ sessionID, title, directory }: Parameters<Agents["open"]>[0]): Promise<void> {
    const { host, choice } = this.needs
    await this.requireSameRules(directory)
    await host.request("POST", "/session", { body: { id: sessionID, title, location: { directory }, ...choice } })
  }

  exists(sessionID: string): Promise<boolean> {
    return isThere(this.adopt(sessionID, true))
  }

  async discard(sessionID: string): Promise<void> {
    const { host, lookout, log } = this.needs
    await this.interrupt(sessionID)
    lookout.look()
    if (!log.read().spending.has(sessionID)) await host.tell("DELETE", `/session/${sessionID}`)
  }

  async assign(sessionID: string, tasks: readonly Task[], keptOn: string): Promise<void> {
    const { directory, planFile, link } = this.needs
    if (tasks.length > 0) await joinAccount(directory, planFile, sessionID)
    await assignJob(sessionID, tasks, { ...link, keptOn })
  }

  async reopen(sessionID: string, tasks: readonly Reopened[]): Promise<void> {
    const job = jobOf(readPlan(sessionID).changes)
    if (job) await reopenTasks(sessionID, tasks, job)
  }

  tasksOf(sessionID: string): readonly Task[] {
    const { tasks, warning } = readPlan(sessionID)
    if (tasks.length === 0) throw new Error(warning ?? `The plan of ${sessionID} is gone.`)
    return tasks
  }

  doubtsOf(sessionID: string, directory: string): ReturnType<Agents["doubtsOf"]> {
    return doubtsOf(sessionID, directory, this.needs.proofs)
  }

  async prompt(sessionID: string, id: string, text: string): Promise<void> {
    await this.adopt(sessionID)
    const { host } = this.needs
    // A prompt that is sent again adds nothing, but OpenCode records an empty turn that hides how the last one ended.
    if (await isThere(host.request("GET", `/session/${sessionID}/message/${id}`))) return
    await host.request("POST", `/session/${sessionID}/prompt`, { body: { id, text } })
  }

  async turnEnd(sessionID: string): Promise<TurnEnd> {
    const { host, lookout, log } = this.needs
    const loop = await this.untilIdle(sessionID)
    const [latest, unread] = await Promise.all([
      host.request<HostMessage[]>("GET", `/session/${sessionID}/message?order=desc&limit=6`),
      host.request<{ type: string }[]>("GET", `/session/${sessionID}/inbox`),
    ])
    await this.endBackgroundWork(sessionID)
    lookout.look()
    if (loop) return { kind: "loop", text: loop }
    const ending = endingOf(latest, host.since)
    if (ending.kind !== "interrupted") return unread.some(({ type }) => type === "user") ? { kind: "halted" } : ending
    const capped = readBudgetRecord(sessionID).stopped
    if (capped && log.read().isOverBudget()) return { kind: "halted" }
    return {
      kind: "interrupted",
      reason: capped ? `The option budget stopped it. ${capped.text}` : "A person stopped it, or denied its request.",
    }
  }

  async interrupt(sessionID: string): Promise<void> {
    await stopWorker(this.needs.host, sessionID)
  }

  async check(sessionID: string, commands: readonly string[], again: boolean): Promise<Map<string, CheckResult>> {
    const judged = new Map<string, GateJudgement>()
    const judge = async (some: readonly string[]) => {
      for (const command of some) judged.set(command, await this.judge(sessionID, command, again))
    }
    const askedAt = new Date().toISOString()
    await judge(commands)
    // Where Logbook only observes, a run that is missing, or is to be repeated, takes a round of the agent's.
    const isDue = (found?: GateJudgement) =>
      found?.kind === "unseen" ||
      found?.kind === "stopped" ||
      (again && found?.kind === "ran" && found.run.at < askedAt)
    const due = commands.filter((command) => isDue(judged.get(command)))
    if (due.length > 0) {
      await this.prompt(sessionID, newID("prompt"), runChecksPrompt(due))
      const end = await this.turnEnd(sessionID)
      const isPause = end.kind !== "stopped" && end.kind !== "loop" && end.kind !== "interrupted"
      if (isPause) return new Map(due.map((command) => [command, { kind: "paused", pause: end }]))
      await judge(due)
    }
    return new Map([...judged].map(([command, judgement]) => [command, resultOf(judgement)]))
  }

  private async judge(sessionID: string, command: string, again: boolean): Promise<GateJudgement> {
    const { host, lookout } = this.needs
    const directory = await this.adopt(sessionID)
    lookout.commands.set(sessionID, command)
    try {
      return await this.during(
        sessionID,
        callPlugin<GateJudgement>(host, directory, "check", { sessionID, command, again }),
      )
    } finally {
      lookout.commands.delete(sessionID)
    }
  }

  /** Gives the loop that the session was stopped in, if it was. */
  private async untilIdle(sessionID: string): Promise<string | undefined> {
    const { host, lookout, signal } = this.needs
    let loop: string | undefined
    const breakLoop = async () => {
      const { attention } = lookout.sessions.get(sessionID) ?? {}
      if (loop || attention?.kind !== "looping" || Date.parse(attention.since) < began) return
      loop = attention.text
      await this.interrupt(sessionID)
    }
    const began = Date.now()
    for (;;) {
      const idle = host.request("POST", `/experimental/session/${sessionID}/wait`, { isLong: true })
      await this.during(sessionID, idle, breakLoop)
      if (loop || !progress(readPlan(sessionID).tasks).workable) return loop
      lookout.look()
      if (!lookout.isAtWork(sessionID)) return undefined
      await delay(POLL_MS, undefined, { signal })
    }
  }

  /** Waits for `work`, and meanwhile sees to the session. */
  private async during<Result>(sessionID: string, work: Promise<Result>, also?: () => Promise<void>): Promise<Result> {
    const { host, auto } = this.needs
    const ended = new AbortController()
    const hasEnded = work.then(
      () => ended.abort(),
      () => ended.abort(),
    )
    while (await delay(POLL_MS, true, { signal: ended.signal }).catch(() => false)) {
      const directory = await this.adopt(sessionID)
      type Asked = { id: string; sessionID: string }
      for (const asked of auto ? await host.request<Asked[]>("GET", "/permission/request", { directory }) : [])
        await host.tell("POST", `/session/${asked.sessionID}/permission/${asked.id}/reply`, {
          body: { decision: "once" },
        })
      await also?.()
    }
    await hasEnded
    return work
  }

  /** A server that it has left running would serve the gate's checks, and then the next job's, with old code. */
  private async endBackgroundWork(sessionID: string): Promise<void> {
    const { host } = this.needs
    const directory = await this.adopt(sessionID)
    const shells = await host.request<{ id: string }[]>("GET", "/shell", { directory })
    for (const { id } of shells) await host.tell("DELETE", `/shell/${id}`, { directory })
    await this.interrupt(sessionID)
  }

  /** Gives the session this command's environment, model and agent, once for each service. Returns its directory. */
  private async adopt(sessionID: string, asksAnyway = false): Promise<string> {
    const { host, choice } = this.needs
    const known = this.adopted.get(sessionID)
    if (known && known.pid === host.pid && !asksAnyway) return known.directory
    const route = `/session/${sessionID}`
    const { location, agent, model } = await host.request<HostSession>("GET", route)
    if (known?.pid !== host.pid) await host.request("PUT", `${route}/environment`, { body: { variables: process.env } })
    if (!known && agent !== choice.agent)
      await host.request("POST", `${route}/agent`, { body: { agent: choice.agent } })
    const isOther = (["providerID", "id", "variant"] as const).some((part) => choice.model?.[part] !== model?.[part])
    if (!known && choice.model && isOther)
      await host.request("POST", `${route}/model`, { body: { model: choice.model } })
    this.adopted.set(sessionID, { directory: location.directory, pid: host.pid })
    return location.directory
  }

  private async requireSameRules(directory: string): Promise<void> {
    const { host, link } = this.needs
    if (!(await lackedIn(host, directory, this.needs.directory))) return
    // The service may not have seen the worktree's latest files yet.
    await host.tell("DELETE", "/debug/location", { directory })
    const lacked = await lackedIn(host, directory, this.needs.directory)
    if (!lacked) return
    throw new Refusal(
      `A worker would lack ${lacked}, which your checkout has. Commit the files that this needs, or name them in ` +
        `.worktreeinclude. If ${link.branch} has changed OpenCode's config, review and merge that first.`,
    )
  }
}

function resultOf(judgement: GateJudgement): CheckResult {
  if (judgement.kind === "ran") return judgement
  return {
    kind: "forbidden",
    reason: judgement.kind === "stopped" ? `did not run. ${judgement.reason}` : FORBIDDEN[judgement.kind],
  }
}

/** With its subagents, first: the end of one would wake its parent. It starts no service. */
export async function stopWorker(host: Pick<Connection, "tell">, sessionID: string): Promise<void> {
  const subagents = await host.tell<{ id: string }[]>("GET", `/session?parentID=${sessionID}`)
  for (const { id } of subagents ?? []) await stopWorker(host, id)
  await host.tell("POST", `/session/${sessionID}/interrupt`)
}
