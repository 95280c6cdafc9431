// Prompts a run's workers, and sees to each until its turn has ended.
import { setTimeout as delay } from "node:timers/promises"
import { progress } from "../../plan/model/progress.ts"
import { readPlan } from "../../plan/reader.ts"
import type { RunLog } from "../../runner/log.ts"
import type { TurnEnd } from "../../runner/ports.ts"
import { readBudgetRecord } from "../../sessions/budget/record.ts"
import { type Connection, isThere } from "./connection.ts"
import type { WorkerChoice } from "./host-setup.ts"
import type { Lookout } from "./lookout.ts"
import { endingOf, type HostMessage } from "./turn-end.ts"

const POLL_MS = 250

export interface TurnsNeeds {
  host: Connection
  lookout: Lookout
  log: RunLog
  choice: WorkerChoice
  /** Allow whatever a rule would ask about. */
  auto: boolean
  signal: AbortSignal
}

interface HostSession extends Partial<WorkerChoice> {
  location: { directory: string }
}

interface Shell {
  id: string
}

export class Turns {
  /** By session: its directory, and the service that has been given its environment. */
  private readonly adopted = new Map<string, { directory: string; pid: number | undefined }>()

  constructor(private readonly needs: TurnsNeeds) {}

  async prompt(sessionID: string, id: string, text: string): Promise<void> {
    await this.adopt(sessionID)
    const { host } = this.needs
    // A prompt that is sent again adds nothing, but OpenCode records an empty turn that hides how the last one ended.
    if (await isThere(host.request("GET", `/session/${sessionID}/message/${id}`))) return
    await host.request("POST", `/session/${sessionID}/prompt`, { body: { id, text } })
  }

  async waitForEnd(sessionID: string): Promise<TurnEnd> {
    const { host, lookout, log } = this.needs
    const loop = await this.untilIdle(sessionID)
    const [latest, unread, shells] = await Promise.all([
      host.request<HostMessage[]>("GET", `/session/${sessionID}/message?order=desc&limit=6`),
      host.request<{ type: string }[]>("GET", `/session/${sessionID}/inbox`),
      this.adopt(sessionID).then((directory) => host.request<Shell[]>("GET", "/shell", { directory })),
    ])
    await this.endBackgroundWork(sessionID, shells)
    lookout.logSpending()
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

  /** Gives the loop that the session was stopped in, if it was. */
  private async untilIdle(sessionID: string): Promise<string | undefined> {
    const { host, lookout, signal } = this.needs
    let loop: string | undefined
    const breakLoop = async () => {
      const { attention } = lookout.sessions.get(sessionID) ?? {}
      if (loop || attention?.kind !== "looping" || Date.parse(attention.since) < began) return
      loop = attention.text
      await stopWorker(host, sessionID)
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
  async during<Result>(sessionID: string, work: Promise<Result>, also?: () => Promise<void>): Promise<Result> {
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
  private async endBackgroundWork(sessionID: string, shells: readonly Shell[]): Promise<void> {
    const { host } = this.needs
    const directory = await this.adopt(sessionID)
    for (const { id } of shells) await host.tell("DELETE", `/shell/${id}`, { directory })
    await stopWorker(host, sessionID)
  }

  /** Gives the session this command's environment, model and agent, once for each service. Returns its directory. */
  async adopt(sessionID: string, asksAnyway = false): Promise<string> {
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
}

/** With its subagents, first: the end of one would wake its parent. It starts no service. */
export async function stopWorker(host: Pick<Connection, "tell">, sessionID: string): Promise<void> {
  const subagents = await host.tell<{ id: string }[]>("GET", `/session?parentID=${sessionID}`)
  for (const { id } of subagents ?? []) await stopWorker(host, id)
  await host.tell("POST", `/session/${sessionID}/interrupt`)
}
