// One look at all sessions: it joins the databases, the presence files and the plans, and reads only what is asked for.
import { progress } from "../plan/model/progress.ts"
import { label } from "../plan/model/task.ts"
import { readPlan } from "../plan/store/peek.ts"
import { type Catalog, type StoredSession, withCatalog } from "./database/catalog.ts"
import { databaseFiles, type Where } from "./database/places.ts"
import { readAllPresence } from "./presence/presence.ts"
import { isAlive } from "./presence/process.ts"
import { DAY_MS, isRunning, type Session } from "./session.ts"
import { type Status, statusOf, type Witness } from "./status.ts"

export function withSurvey<Result>(where: Where, use: (survey: Survey) => Result): Result {
  // Presence first: a host writes its database before its presence file, so the database is never the older of the two.
  const witnesses = readWitnesses(where.env)
  return withCatalog(databaseFiles(where), (catalog) => use(new Survey(catalog, witnesses, where.env)))
}

export class Survey {
  /** Every session that runs or has failed lately, and those above it; and some others. */
  readonly unsettled: Set<string>
  private readonly now = Date.now()
  private readonly found = new Map<string, StoredSession | undefined>()
  /** The sessions above one that waits, and whether that is confirmed. */
  private readonly heldUp = new Map<string, boolean>()

  constructor(
    readonly catalog: Catalog,
    readonly witnesses: ReadonlyMap<string, Witness>,
    private readonly env?: NodeJS.ProcessEnv,
  ) {
    const witnessed = [...witnesses.values()].filter(({ state }) => state !== "idle").map(({ sessionID }) => sessionID)
    this.unsettled = new Set([...witnessed, ...catalog.unsettled(this.now - DAY_MS)])
    for (const id of [...this.unsettled]) this.passUp(id)
  }

  stored(id: string): StoredSession | undefined {
    if (!this.found.has(id)) this.found.set(id, this.catalog.find(id))
    return this.found.get(id)
  }

  status(stored: StoredSession): Status {
    const own = this.ownStatus(stored)
    const confirmed = this.heldUp.get(stored.id)
    // A guess about a subagent does not outweigh what is known of its parent.
    if (confirmed === undefined || (!confirmed && own.confirmed && own.state !== "working")) return own
    return { state: "waiting", confirmed }
  }

  session(stored: StoredSession): Session {
    const { id, title, directory, parentID, source, messages, cost } = stored
    const times = { createdAt: isoTime(stored.createdAt), updatedAt: isoTime(stored.updatedAt) }
    return {
      id,
      title,
      directory,
      parentID,
      source,
      ...this.status(stored),
      messages,
      cost,
      ...times,
      plan: this.plan(id),
    }
  }

  describe(id: string): Session | undefined {
    const stored = this.stored(id)
    return stored && this.session(stored)
  }

  private ownStatus(stored: StoredSession): Status {
    return statusOf(stored, this.witnesses.get(stored.id), this.now)
  }

  private passUp(id: string): void {
    const stored = this.stored(id)
    const status = stored && this.ownStatus(stored)
    if (status?.state !== "waiting") return
    const passed = new Set([id])
    for (let above = stored?.parentID; above && !passed.has(above); above = this.stored(above)?.parentID) {
      passed.add(above)
      this.unsettled.add(above)
      this.heldUp.set(above, status.confirmed || this.heldUp.get(above) === true)
    }
  }

  private plan(id: string): Session["plan"] {
    try {
      const { done, total, active } = progress(readPlan(id, this.env).tasks)
      return total > 0 ? { done, total, current: active ? label(active) : null } : null
    } catch {
      return null // One plan must not spoil the list. `logbook show` names the cause.
    }
  }
}

function readWitnesses(env?: NodeJS.ProcessEnv): Map<string, Witness> {
  const lives = new Map<string, boolean | undefined>() // One service runs many sessions, and asking may take a `ps`.
  return new Map(
    readAllPresence(env).map((record) => {
      const key = `${record.pid} ${record.started} ${record.scope}`
      if (isRunning(record.state) && !lives.has(key)) lives.set(key, isAlive(record))
      return [record.sessionID, { ...record, alive: lives.get(key) }]
    }),
  )
}

function isoTime(ms: number): string {
  return new Date(ms).toJSON() ?? new Date(0).toJSON()
}
