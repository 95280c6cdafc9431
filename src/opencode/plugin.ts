// The server half for one project, whichever the host. A wiring tells it what happens, and gives the host what it
// returns. Only a tool call and a view may throw: any other fault is logged, and the agent's run goes on.

import type { Host } from "../app/host.ts"
import type { Options, Settings } from "../app/options.ts"
import { Plans } from "../app/plans.ts"
import { Lab } from "../app/research.ts"
import { researchTools } from "../app/tools/research.ts"
import { tasksTool, todowriteTool } from "../app/tools/tasks.ts"
import type { Tool } from "../app/tools/tool.ts"
import { dropUndo, keepUndo, stageUndo } from "../app/undo.ts"
import { createViews, type Views } from "../app/views.ts"
import { messageOf } from "../common/errors.ts"
import type { Plan } from "../plan/store/store.ts"
import { Activity, type ActivityChange, type Signal } from "../sessions/presence/activity.ts"
import { Presence } from "../sessions/presence/presence.ts"
import { isRunning } from "../sessions/session.ts"
import { type Stop, Tries } from "./conversation/auto-continue.ts"
import { type Briefing, briefingFor, planToolOf, type Round } from "./conversation/briefing.ts"
import { readSkill, type Skill } from "./skill.ts"

export class Logbook {
  readonly plans: Plans
  readonly tools: Tool[]
  readonly views: Views
  private readonly options: Options
  private readonly lab: Lab | undefined
  private readonly presence = new Presence()
  private readonly activity = new Activity((change) => this.activityChanged(change))
  /** Only for sessions whose agent has a tool for the plan. */
  private readonly tries = new Map<string, Tries>()
  private lastWarning: string | undefined

  constructor(
    private readonly host: Host,
    settings: Settings,
  ) {
    const { options } = settings
    this.options = options
    this.plans = new Plans((sessionID, plan) => this.planChanged(sessionID, plan), host)
    this.lab = options.research ? new Lab(host.directory, options.research === "always", host.announce) : undefined
    this.views = createViews(this.plans, this.lab, settings)
    this.tools = [
      ...(options.tasks ? [tasksTool(this.plans, options)] : []),
      ...(options.todowrite ? [todowriteTool(this.plans, options)] : []),
      ...(this.lab ? researchTools(this.lab) : []),
    ]
    for (const warning of settings.warnings) host.warn(warning)
    void this.attempt("clear away old presence files", () => this.presence.sweep())
  }

  /** Runs a step at once. If it fails, that is logged and the result is undefined. */
  readonly attempt = async <Result>(
    what: string,
    step: () => Result | Promise<Result>,
  ): Promise<Result | undefined> => {
    try {
      return await step()
    } catch (error) {
      this.warn(`Could not ${what}. ${messageOf(error)}`)
      return undefined
    }
  }

  async skill(): Promise<Skill | undefined> {
    return this.options.tasks ? this.attempt("register the task-planning skill", readSkill) : undefined
  }

  /** A signal of one of this project's sessions. */
  take(signal: Signal): void {
    this.activity.take(signal)
    if (signal.type !== "deleted") return
    this.tries.delete(signal.sessionID)
    void this.attempt("end the journal", () => this.lab?.end(signal.sessionID))
    this.removeFiles(signal.sessionID)
  }

  removeFiles(sessionID: string): void {
    void this.attempt("remove the plan of a deleted session", () => this.plans.remove(sessionID))
    void this.attempt("remove a presence file", () => this.presence.remove(sessionID))
  }

  brief(round: Round): Promise<Briefing | undefined> {
    const { options, lab, attempt, tries } = this
    if (options.autoContinue && !round.aside) {
      if (planToolOf(round, options)) tries.set(round.sessionID, tries.get(round.sessionID) ?? new Tries())
      else tries.delete(round.sessionID)
    }
    return attempt("check the plan", async () =>
      briefingFor(round, { store: await this.plans.store(round.sessionID), lab, options, attempt }),
    )
  }

  /** A person has sent a prompt. */
  async prompted(sessionID: string): Promise<void> {
    this.tries.delete(sessionID)
    await this.attempt("note a prompt", async () => {
      const { context } = await this.plans.store(sessionID)
      if (context.read().gaveUp) context.add({ type: "gave_up", reason: "" })
    })
  }

  /** The agent has come to a stop. Returns the message that sends it back to work, if it should go on. */
  async nudge(sessionID: string, howItStopped: () => Promise<Stop | undefined>): Promise<string | undefined> {
    const tries = this.tries.get(sessionID)
    if (!tries || this.activity.isWaiting(sessionID)) return undefined
    return this.attempt("continue the agent", async () => {
      const store = await this.plans.store(sessionID)
      const stop = await howItStopped()
      const verdict = stop && tries.judge(await store.open(), stop)
      if (!verdict || "nudge" in verdict) return verdict?.nudge
      this.host.warn(verdict.gaveUp)
      store.context.add({ type: "gave_up", reason: verdict.gaveUp })
      return undefined
    })
  }

  /** The conversation is taken back to before `message`. */
  async undoStaged(sessionID: string, message: string, timeOf: () => Promise<number>): Promise<void> {
    await this.attempt("undo the plan", async () => stageUndo(await this.plans.store(sessionID), message, timeOf))
  }

  /** A staged undo is kept by the next prompt, or dropped by a redo. */
  async undoEnded(sessionID: string, kept: boolean): Promise<void> {
    await this.attempt("end an undo", async () => (kept ? keepUndo : dropUndo)(await this.plans.store(sessionID)))
  }

  close(): void {
    this.plans.close()
    void this.attempt("end the journals", () => this.lab?.close())
    void this.attempt("release the presence files", () => this.presence.close())
  }

  private activityChanged({ sessionID, state, tool }: ActivityChange): void {
    const status = isRunning(state) ? "busy" : state === "error" ? "error" : "idle"
    // The journal first: whoever waits on the presence file then finds it complete.
    void this.attempt("write the journal", () => this.lab?.status(sessionID, status, tool))
    void this.attempt("write a presence file", () => this.presence.record(sessionID, state))
  }

  private planChanged(sessionID: string, plan: Plan | undefined): void {
    this.host.announce(sessionID)
    if (plan?.warning) this.warn(`${sessionID}: ${plan.warning}`)
    if (!plan?.revision || !this.lab) return
    void this.attempt("write the journal", async () => {
      if (await this.host.owns(sessionID)) this.lab?.progress(sessionID, plan.tasks)
    })
  }

  /** A lasting fault would else fill the log, a line a round. */
  private warn(message: string): void {
    if (message !== this.lastWarning) this.host.warn(message)
    this.lastWarning = message
  }
}
