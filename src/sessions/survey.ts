// A survey is one look at all sessions. It joins the databases, the presence files and the plans.

import { existsSync } from "node:fs"
import { branchOf, projectOf } from "../common/project.ts"
import { whereabouts } from "../common/whereabouts.ts"
import {
  afterStopping,
  attentionKey,
  mostPressing,
  type StopEvidence,
  stoppedAt,
  whileRunning,
} from "./attention/attention.ts"
import { readHidden } from "./attention/hidden.ts"
import type { OpenRequest } from "./attention/request.ts"
import { readSeen } from "./attention/seen.ts"
import { unfinished, unfinishedFrom } from "./attention/unfinished.ts"
import { budgetUse } from "./budget/spent.ts"
import { type Catalog, type StoredSession, withCatalog } from "./database/catalog.ts"
import type { SessionRow } from "./database/layouts/layout.ts"
import { databaseFiles, type Where } from "./database/locations.ts"
import { Facts } from "./facts.ts"
import type { Reasons } from "./presence/presence.ts"
import { type Attention, DAY_MS, isoTime, isRunning, type Session } from "./session.ts"
import { LONGEST_WAIT_MS, SILENCE_MS, type StateReading, stateOf, withSubagents } from "./state.ts"

/** A background subagent's end wakes its parent. For this long the parent counts as working, though it is not yet. */
const WAKING_MS = 5000

/** A request, with the session or subagent that has made it. */
export type SessionRequest = OpenRequest & { sessionID: string }

export function withSurvey<Result>(where: Where, use: (survey: Survey) => Result): Result {
  const facts = new Facts(where.env)
  return withCatalog(databaseFiles(where), (catalog) => use(new Survey(catalog, facts, where.cwd)))
}

export class Survey {
  /** Every session that runs or needs a person, and perhaps some others. */
  readonly candidates: Set<string>
  /** The sessions whose own turn is open. */
  readonly running: string[] = []
  /** The time from which an answer of this survey may be wrong, though no file has changed. */
  validUntil = Number.POSITIVE_INFINITY
  private readonly now = Date.now()
  /** For each session, the subagents that run below it, at any depth. */
  private readonly subagents = new Map<string, StopEvidence[]>()
  private readonly checkouts = new Map<string, Pick<Session, "project" | "branch">>()

  constructor(
    readonly catalog: Catalog,
    private readonly facts: Facts,
    private readonly cwd?: string,
  ) {
    this.candidates = new Set(facts.unsettled(catalog))
    for (const [id, { state, updatedAt, workLeft }] of facts.presence) {
      const justEnded = this.now < Date.parse(updatedAt) + WAKING_MS
      if (state !== "idle" || justEnded || workLeft || facts.plan(id).blocked.length > 0 || facts.budget(id).stopped)
        this.candidates.add(id)
    }
    for (const id of [...this.candidates]) this.consider(id)
  }

  stored(id: string): StoredSession | undefined {
    return this.facts.stored(id, this.catalog)
  }

  /** Its parent, that one's parent, and so on. */
  ancestors(id: string): string[] {
    const line = new Set([id])
    for (const each of line) line.add(this.stored(each)?.parentID ?? id)
    return [...line].slice(1)
  }

  /** The top-level session above a subagent, or else the session itself. */
  topOf(id: string): string {
    return this.ancestors(id).at(-1) ?? id
  }

  state(stored: StoredSession): StateReading {
    const below = this.subagents.get(stored.id)?.map(({ reading }) => reading)
    return withSubagents(this.evidence(stored).reading, below ?? [])
  }

  session(stored: StoredSession): Session {
    const { id, title, directory, parentID, source, messages, cost } = stored
    const { job } = this.facts.plan(id)
    const { state, confirmed } = this.state(stored)
    const totals = this.catalog.familySpent(id)
    const subagentCost = Object.entries(totals).reduce(
      (sum, [member, { cost }]) => (member === id ? sum : sum + cost),
      0,
    )
    const budget = budgetUse(this.catalog, totals, this.facts.budget(id))
    return {
      id,
      title,
      directory,
      ...this.checkout(stored),
      ...(job && { branch: job.branch, run: { file: job.file, branch: job.branch } }),
      parentID,
      source,
      state,
      confirmed,
      attention: this.attention(stored) ?? null,
      messages,
      cost,
      ...(subagentCost > 0 && { subagentCost }),
      ...(budget && { budget }),
      createdAt: isoTime(stored.createdAt),
      updatedAt: isoTime(stored.updatedAt),
      plan: this.facts.planSummary(stored),
    }
  }

  describe(id: string): Session | undefined {
    const stored = this.stored(id)
    return stored && this.session(stored)
  }

  /** The open requests of a session and its subagents, as far as the plugin has recorded them. */
  requests(stored: StoredSession): SessionRequest[] {
    return this.family(stored).flatMap(({ reading, presence }) =>
      reading.state === "waiting" && presence && !presence.released
        ? (presence.requests ?? []).map((request) => ({ ...request, sessionID: presence.sessionID }))
        : [],
    )
  }

  /** What the agent wrote last, unless it is in mid-turn. */
  lastWords(stored: StoredSession): string | undefined {
    return isRunning(this.evidence(stored).reading.state) && !this.awaits(stored)
      ? undefined
      : this.catalog.lastWords(stored)
  }

  /** The background commands that a working session has stopped to wait for. */
  awaits(stored: StoredSession): Reasons["awaits"] {
    const { reading, presence } = this.evidence(stored)
    return reading.state === "working" && !isRunning(stored.turn.state) ? presence?.awaits : undefined
  }

  /** The time from which the session has the attention `unfinished`, unless it has another. It may lie ahead. */
  private unfinishedFrom(stored: StoredSession): number | undefined {
    const evidence = this.evidence(stored)
    if (stored.parentID || !evidence.presence?.workLeft || !this.facts.plan(stored.id).workable) return undefined
    return unfinishedFrom(evidence, readSeen(stored.id, this.facts.env))
  }

  private afterStopping(stored: StoredSession): Attention[] {
    const others = afterStopping(this.evidence(stored), this.facts.plan(stored.id).blocked, this.now)
    const from = others.length > 0 ? undefined : this.unfinishedFrom(stored)
    if (from === undefined) return others
    return from > this.now ? [] : [unfinished(from, this.catalog.lastWords(stored))]
  }

  private attention(stored: StoredSession): Attention | undefined {
    const reading = this.state(stored)
    const all = isRunning(reading.state) ? this.family(stored).flatMap(whileRunning) : this.afterStopping(stored)
    const hidden = all.length > 0 ? readHidden(stored.id, this.facts.env) : []
    return mostPressing(all.filter((attention) => !hidden.includes(attentionKey(attention))))
  }

  private family(stored: StoredSession): StopEvidence[] {
    return [this.evidence(stored), ...(this.subagents.get(stored.id) ?? [])]
  }

  private evidence(stored: StoredSession): StopEvidence {
    const presence = this.facts.presence.get(stored.id)
    const capped = this.facts.budget(stored.id).stopped
    return { reading: stateOf(stored, presence, this.now), turn: stored.turn, presence, capped }
  }

  /** Notes when the session's state runs out, and tells the sessions above it if it runs. */
  private consider(id: string): void {
    const stored = this.stored(id)
    if (!stored) return
    const evidence = this.evidence(stored)
    const { state, confirmed } = evidence.reading
    if (isRunning(stored.turn.state) || isRunning(state)) this.running.push(id)
    if (!isRunning(state)) this.expireAt(stoppedAt(evidence) + DAY_MS)
    else if (!confirmed) this.expireAt(stored.turn.writtenAt + SILENCE_MS)
    if (evidence.presence?.awaits) this.expireAt(Date.parse(evidence.presence.awaits.since) + LONGEST_WAIT_MS)
    this.expireAt(this.unfinishedFrom(stored) ?? 0)

    const running = isRunning(state) ? evidence : this.wakingParent(stored, evidence)
    if (!running || !stored.parentID) return
    for (const above of this.ancestors(id)) {
      this.candidates.add(above)
      this.subagents.set(above, [...(this.subagents.get(above) ?? []), running])
    }
  }

  /** A subagent that has just ended after its parent did stands for the turn that the parent is about to start. */
  private wakingParent({ parentID, turn }: StoredSession, evidence: StopEvidence): StopEvidence | undefined {
    const parent = parentID ? this.facts.presence.get(parentID) : undefined
    const ended = stoppedAt(evidence)
    if (parent?.state !== "idle" || Date.parse(parent.updatedAt) >= ended) return undefined
    this.expireAt(ended + WAKING_MS)
    return this.now < ended + WAKING_MS ? { reading: { state: "working", confirmed: true }, turn } : undefined
  }

  private expireAt(time: number): void {
    if (time > this.now) this.validUntil = Math.min(this.validUntil, time)
  }

  private checkout(row: SessionRow): Pick<Session, "project" | "branch"> {
    const checkout = this.checkouts.get(row.directory) ?? projectAndBranch(row, { cwd: this.cwd, env: this.facts.env })
    this.checkouts.set(row.directory, checkout)
    return checkout
  }
}

export function projectAndBranch(
  { directory, checkout }: SessionRow,
  where: Where = {},
): Pick<Session, "project" | "branch"> {
  if (!existsSync(directory))
    return { project: whereabouts(directory, where)?.root ?? projectOf(checkout ?? directory).root, branch: null }
  const project = projectOf(directory)
  return { project: project.root, branch: branchOf(project) ?? null }
}
