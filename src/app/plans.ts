// The plans of the sessions in use: each opened on demand, started from its past, and watched for outside edits.
import { messageOf, Refusal } from "../common/errors.ts"
import { Recent } from "../common/recent.ts"
import { watchFolder } from "../common/watch.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { readTodos } from "../plan/input/read-edit.ts"
import { planFolder, sessionOfFile } from "../plan/store/plan-file.ts"
import { type Plan, PlanStore } from "../plan/store/store.ts"
import type { Events } from "./events.ts"
import type { Host, TodoCall } from "./host.ts"
import { dropUndo } from "./undo.ts"

/** A plan past this many is closed. Everything about it is on disk, so it only opens more slowly next time. */
const MOST_OPEN = 64

export class Plans {
  private readonly stores = new Recent<string, Promise<PlanStore>>(MOST_OPEN)

  constructor(
    private readonly events: Events,
    private readonly past?: Host,
  ) {}

  /** Announces what other processes and editors do to the plans. Returns the function that stops it. */
  watch(): () => void {
    return watchFolder(planFolder(), (name) => {
      for (const sessionID of name ? sessionOfFile(name) : [...this.stores.keys()]) this.refresh(sessionID, name)
    })
  }

  store(sessionID: string): Promise<PlanStore> {
    const store = this.stores.get(sessionID) ?? this.start(sessionID)
    this.stores.set(sessionID, store)
    return store
  }

  async open(sessionID: string): Promise<Plan> {
    return (await this.store(sessionID)).open()
  }

  remove(sessionID: string): void {
    this.stores.delete(sessionID)
    new PlanStore(sessionID).remove()
  }

  /** Gives a fork its source's history up to the fork point, so that an undo inside the fork works too. */
  async inherit(sessionID: string, store: PlanStore): Promise<void> {
    const origin = await this.past?.origin(sessionID)
    if (!origin) return
    const source = await this.store(origin.sessionID)
    const changes = (await source.open()).changes.filter(({ at }) => Date.parse(at) < origin.at)
    if (changes.length === 0) return
    await store.inherit(changes)
    const prompts = source.context.read().prompts.filter(({ at }) => at < origin.at)
    if (prompts.length) store.context.add(...prompts)
  }

  private async start(sessionID: string): Promise<PlanStore> {
    const store = new PlanStore(sessionID, (plan) => this.announce(sessionID, plan))
    if (!this.past) return store
    try {
      if (store.isNew()) await this.inherit(sessionID, store)
      if (store.isNew()) await adopt(store, await this.past.todoCalls(sessionID))
      // The host loads a plugin late, so a redo may have passed unseen.
      if (store.context.read().undo && !(await this.past.stagedUndo(sessionID))) await dropUndo(store)
    } catch (error) {
      this.events.emit("warning", `Cannot take over the earlier plan of ${sessionID}: ${messageOf(error)}`)
    }
    return store
  }

  private announce(sessionID: string, plan: Plan): void {
    this.events.emit("plan.changed", { sessionID, plan })
    if (plan.warning) this.events.emit("warning", `${sessionID}: ${plan.warning}`)
  }

  private refresh(sessionID: string, file: string | undefined): void {
    const store = this.stores.get(sessionID)
    // The context log holds why `autoContinue` gave up, which is shown with the plan.
    if (!store || file?.endsWith(".context.jsonl")) this.events.emit("plan.changed", { sessionID })
    else void store.then((opened) => opened.open())
  }
}

/** Replays the lists that were written before this plugin was installed. */
async function adopt(store: PlanStore, calls: readonly TodoCall[]): Promise<void> {
  for (const { id, at, input } of calls) {
    try {
      await store.write(({ tasks }) => ({ tasks: applyEdit(tasks, readTodos(input)).tasks, by: "agent", call: id, at }))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }
}
