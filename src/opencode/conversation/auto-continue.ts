// Sends an agent that stopped early back to its open tasks. Each such message is a nudge.
import type { App } from "../../app/app.ts"
import type { Signal } from "../../sessions/presence/activity.ts"
import { planToolOf, type Round } from "./briefing.ts"
import { Nudges, type Stop } from "./nudges.ts"

const NO_IDLE_HOOK = "this OpenCode does not tell plugins that an agent has stopped. It needs OpenCode 2.2 or newer"

interface ToolNames {
  /** The host's tools that edit files and run commands. */
  workTools: readonly string[]
  /** The tools that the model's latest message called. */
  lastCalls: readonly string[]
}

export class AutoContinue {
  /** The nudges for each session's latest prompt. */
  private readonly nudges = new Map<string, Nudges>()
  /** The sessions in a turn whose agent can keep the plan and work on it. */
  private readonly capable = new Set<string>()
  private hostTellsOfStops = false

  constructor(
    private readonly app: App,
    private readonly isWaiting: (sessionID: string) => boolean,
  ) {}

  /** A person has sent a prompt. */
  async prompted(sessionID: string, prompt: { id: string; text: string }): Promise<void> {
    if (this.app.options.autoContinue) this.nudges.set(sessionID, new Nudges(prompt))
    await this.app.attempt("note a prompt", async () => {
      const { context } = await this.app.plans.store(sessionID)
      if (context.read().gaveUp) context.add({ type: "gave_up", reason: "" })
    })
  }

  beforeRound(round: Round, { workTools, lastCalls }: ToolNames): void {
    const { options } = this.app
    const { sessionID, aside, messages, mayCall } = round
    if (!options.autoContinue || aside) return
    if (planToolOf(round, options) && workTools.some(mayCall)) this.capable.add(sessionID)
    else this.capable.delete(sessionID)
    // The host resumes a turn after a restart without a prompt.
    const nudges = this.nudges.get(sessionID) ?? new Nudges()
    this.nudges.set(sessionID, nudges)
    nudges.beforeRound(messages.at(-1)?.id, lastCalls)
  }

  take(signal: Signal): void {
    const { sessionID } = signal
    if (signal.type === "deleted") this.nudges.delete(sessionID)
    if (signal.type !== "ended" && signal.type !== "deleted") return
    const stopped = this.capable.delete(sessionID) && signal.type === "ended" && signal.outcome === "idle"
    if (stopped && !this.hostTellsOfStops) {
      void this.app.attempt("warn of autoContinue", () =>
        this.report(sessionID, `autoContinue is off: ${NO_IDLE_HOOK}.`),
      )
    }
  }

  /** The agent has come to a stop. Returns the nudge, if it should go on. */
  async stopped(sessionID: string, howItStopped: () => Promise<Stop | undefined>): Promise<string | undefined> {
    this.hostTellsOfStops = true
    const nudges = this.nudges.get(sessionID)
    if (!nudges || !this.capable.has(sessionID) || this.isWaiting(sessionID)) return undefined
    return this.app.attempt("continue the agent", async () => {
      const plan = await (await this.app.plans.store(sessionID)).recordOutsideEdits()
      const stop = await howItStopped()
      // A prompt that came meanwhile has the word.
      const verdict = stop && nudges === this.nudges.get(sessionID) ? nudges.judge(plan, stop) : undefined
      if (!verdict || "nudge" in verdict) return verdict?.nudge
      await this.report(sessionID, `autoContinue gave up: ${verdict.gaveUp}. Send a prompt to go on.`)
      return undefined
    })
  }

  /** Logs why there is no nudge, and shows it above the plan until the next prompt. */
  private async report(sessionID: string, reason: string): Promise<void> {
    this.app.events.emit("warning", reason)
    const { context } = await this.app.plans.store(sessionID)
    context.add({ type: "gave_up", reason })
  }
}
