// The plans of the sessions in use. Each is opened on demand, and kept in step with its session's undos and forks.

import QuickLRU from "quick-lru"
import { messageOf } from "../../common/errors.ts"
import { projectOf } from "../../common/project.ts"
import { watchFolder } from "../../common/watch.ts"
import { readContinuation } from "../../plan/continuation.ts"
import { type Change, replay } from "../../plan/history/history.ts"
import { beforeCut } from "../../plan/history/place.ts"
import { planFolder, sessionOfFile } from "../../plan/paths.ts"
import type { Plan } from "../../plan/plan.ts"
import type { Continuation, RestoredByHost } from "../../plan/store/context-log.ts"
import { isRunsFile } from "../../proof/runs/project-runs.ts"
import type { Events } from "../events.ts"
import type { Host } from "../host.ts"
import type { Ledgers } from "../work/ledgers.ts"
import { historyOfTodos, inheritPlan } from "./earlier-plan.ts"
import { endTurn } from "./end-turn.ts"
import { afterUndo, afterUndoEnded } from "./mirror/restored.ts"
import { type Followed, MirrorWatch } from "./mirror/watch.ts"
import { PlanStore } from "./store.ts"
import { dropUndo, keepUndo, stageUndo } from "./undo.ts"

/** A plan past this many is closed. Everything about it is on disk, so it only opens more slowly next time. */
const MOST_OPEN = 64

/** Something that the conversation has done and the plan must follow. `what` completes "Could not …". */
interface CatchUp {
  what: string
  run(store: PlanStore): Promise<unknown>
}

interface OpenPlan extends Followed {
  /** In order. A step that fails stays first, and is tried again whenever the plan is used. */
  steps: CatchUp[]
  /** The latest run of the steps. It gives a warning if one of them failed. */
  caughtUp?: Promise<string | undefined>
}

export class Plans {
  private readonly opened = new QuickLRU<string, OpenPlan>({ maxSize: MOST_OPEN })

  constructor(
    private readonly events: Events,
    private readonly ledgers: Ledgers,
    private readonly host?: Host,
  ) {
    // A screen that still shows the plan fetches it again. It may do so at once, so this listens before it.
    events.on("plan.changed", ({ sessionID }) => Object.assign(this.opened.peek(sessionID) ?? {}, { isShown: false }))
  }

  /** Announces what other processes and editors do to the plans. Returns the function that stops it. */
  watch(): () => void {
    const mirrors = new MirrorWatch(() => [...this.opened.values()])
    // The first look at a plan tells whether it has a file.
    this.events.on("plan.changed", mirrors.changed)
    const stop = watchFolder(planFolder(), (name) => {
      if (name && isRunsFile(name)) this.events.emit("check.ran")
      for (const sessionID of name ? sessionOfFile(name) : [...this.opened.keys()]) void this.refresh(sessionID, name)
      mirrors.othersChanged()
    })
    return () => {
      stop()
      mirrors.close()
    }
  }

  /** The session's store, ready to be written. */
  async store(sessionID: string): Promise<PlanStore> {
    const entry = this.entry(sessionID)
    entry.usedAt = performance.now()
    await this.catchUp(sessionID, entry)
    return entry.store
  }

  /** A person has the session open. Its plan catches up and, if `isShown`, follows its files until it next changes. */
  async attend(sessionID: string, isShown = true): Promise<void> {
    const entry = this.entry(sessionID)
    if (entry.store.hasHistory() && (entry.steps.length > 0 || (entry.store.link && !entry.isShown))) {
      await this.catchUp(sessionID, entry)
      await entry.store.recordOutsideEdits()
    }
    entry.isShown ||= isShown
  }

  /** The plan now, also of a fork that has not stored its own yet. Nothing is written. */
  async read(sessionID: string): Promise<Plan> {
    const { store, steps, caughtUp } = this.entry(sessionID)
    let warning = await caughtUp
    let changes: Change[] = []
    try {
      if (store.isNew() && steps.length > 0) changes = await this.earlierHistory(sessionID)
    } catch (error) {
      warning ??= `Could not find the session's earlier plan. ${messageOf(error)}`
    }
    const plan: Plan = changes.length
      ? { tasks: replay(changes), revision: changes.at(-1)?.revision ?? 0, changes }
      : store.read()
    return { ...plan, warning: warning ?? plan.warning ?? store.context.read().gaveUp }
  }

  /** The history as it is stored. */
  changes(sessionID: string): readonly Change[] {
    return this.entry(sessionID).store.readChanges()
  }

  /** Where the plan was continued, if it was. */
  continuation(sessionID: string): Continuation | undefined {
    return readContinuation(sessionID, undefined, this.entry(sessionID).store.context)
  }

  /** For a host that fills a fork bit by bit: takes what has been copied by now. */
  forked(sessionID: string): Promise<void> {
    return this.follow(sessionID, { what: "give the fork its plan", run: (store) => this.inherit(sessionID, store) })
  }

  /** The conversation is taken back to before `message`. With snapshots, the host has `restored` files too. */
  async undoStaged(
    sessionID: string,
    message: string,
    restored?: Pick<RestoredByHost, "files" | "redoesAll">,
  ): Promise<void> {
    const { host } = this
    if (!host) return
    // Asked now, since the host may have deleted the message by the time of another try.
    const cut = await host.cutBefore(sessionID, message).catch(() => undefined)
    if (restored) {
      await this.follow(sessionID, {
        what: "keep other sessions' ticks",
        async run(store) {
          const directory = (await host.session(sessionID))?.directory
          const since = (cut ?? (await host.cutBefore(sessionID, message))).created
          if (directory)
            await afterUndo(store, { ...restored, message, since, worktree: projectOf(directory).worktree })
        },
      })
    }
    await this.follow(sessionID, {
      what: "undo the plan",
      run: async (store) =>
        stageUndo(store, message, cut ?? (await host.cutBefore(sessionID, message)), this.ledgers.of(sessionID)),
    })
  }

  /** A staged undo is kept by the next prompt, or dropped by a redo. */
  async undoEnded(sessionID: string, kept: boolean): Promise<void> {
    await this.follow(sessionID, { what: "keep other sessions' ticks", run: (store) => afterUndoEnded(store, kept) })
    await this.follow(
      sessionID,
      kept
        ? { what: "undo the plan", run: keepUndo }
        : { what: "redo the plan", run: (store) => dropUndo(store, this.ledgers.of(sessionID)) },
    )
  }

  turnEnded(sessionID: string): Promise<void> {
    return this.follow(sessionID, {
      what: "end the turn",
      // Not tried again: by then the agent may be at work on the task.
      run: (store) =>
        endTurn(store, this.ledgers.of(sessionID)).catch((error) =>
          this.events.emit(
            "warning",
            `${sessionID}: Could not put back the task that was not begun. ${messageOf(error)}`,
          ),
        ),
    })
  }

  remove(sessionID: string): void {
    this.opened.delete(sessionID)
    new PlanStore(sessionID).remove()
  }

  private entry(sessionID: string): OpenPlan {
    const entry = this.opened.get(sessionID) ?? {
      store: new PlanStore(
        sessionID,
        (plan) => this.events.emit("plan.changed", { sessionID, plan }),
        async () => (await this.host?.session(sessionID))?.title,
      ),
      steps: [{ what: "take over the session's earlier plan", run: (store) => this.start(sessionID, store) }],
      usedAt: 0,
    }
    this.opened.set(sessionID, entry)
    return entry
  }

  private async follow(sessionID: string, step: CatchUp): Promise<void> {
    const entry = this.entry(sessionID)
    entry.steps.push(step)
    await this.catchUp(sessionID, entry)
  }

  private catchUp(sessionID: string, entry: OpenPlan): Promise<string | undefined> {
    entry.caughtUp = Promise.resolve(entry.caughtUp).then(async (earlier) => {
      const warning = await runSteps(entry)
      if (warning !== earlier) this.events.emit("plan.changed", { sessionID })
      if (warning) this.events.emit("warning", `${sessionID}: ${warning}`)
      return warning
    })
    return entry.caughtUp
  }

  private async start(sessionID: string, store: PlanStore): Promise<void> {
    if (!this.host) return
    if (store.isNew()) await this.inherit(sessionID, store)
    const adopted = store.isNew() ? historyOfTodos(await this.host.todoCalls(sessionID)) : []
    if (adopted.length > 0) await store.inherit(adopted)
    // The host loads a plugin late, so the end of an undo may have passed unseen.
    const { undo } = store.context.read()
    if (!undo || (await this.host.stagedUndo(sessionID))) return
    await ((await this.host.hasMessage(sessionID, undo.message))
      ? dropUndo(store, this.ledgers.of(sessionID))
      : keepUndo(store))
  }

  private async inherit(sessionID: string, store: PlanStore): Promise<void> {
    const origin = await this.host?.origin(sessionID)
    if (!origin) return
    await inheritPlan(store, await this.store(origin.sessionID), origin)
    if (!store.isNew()) this.ledgers.of(sessionID).inherit(this.ledgers.of(origin.sessionID), origin.cut)
  }

  /** What `start` would store. */
  private async earlierHistory(sessionID: string): Promise<Change[]> {
    const origin = await this.host?.origin(sessionID)
    const inherited = origin ? beforeCut((await this.read(origin.sessionID)).changes, origin.cut) : []
    return inherited.length > 0 ? inherited : historyOfTodos((await this.host?.todoCalls(sessionID)) ?? [])
  }

  private async refresh(sessionID: string, file: string | undefined): Promise<void> {
    const entry = this.opened.get(sessionID)
    // Each directory has a plugin of its own, and all of them watch this folder.
    if (!entry && this.host && !(await this.host.owns(sessionID).catch(() => true))) return
    // Both are shown with the plan: the context log holds why `autoContinue` gave up, and the ledger time and proof.
    const beside = /\.(context|ledger)\.jsonl$/.exec(file ?? "")?.[1]
    // The ledger grows with every step. Whoever has not fetched the plan since its last change need not hear of that.
    if (beside === "ledger" && entry?.isShown === false) return
    if (!entry || beside) this.events.emit("plan.changed", { sessionID })
    else if (!entry.store.isAnnounced()) void entry.store.recordOutsideEdits()
  }
}

async function runSteps({ store, steps }: OpenPlan): Promise<string | undefined> {
  for (let [step] = steps; step; [step] = steps) {
    try {
      await step.run(store)
      steps.shift()
    } catch (error) {
      return `Could not ${step.what}; it will be tried again. ${messageOf(error)}`
    }
  }
  return undefined
}
