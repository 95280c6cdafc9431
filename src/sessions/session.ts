// A session as the command's JSON and the adapter give it.
import type { Budget, Spent } from "../ledger/budget.ts"

export const STATES = ["working", "waiting", "idle", "error", "interrupted"] as const
/** The most pressing first. */
export const ATTENTION_KINDS = [
  "permission",
  "question",
  "budget",
  "blocked",
  "error",
  "crashed",
  "looping",
  "retrying",
  "unfinished",
] as const

export const DAY_MS = 24 * 60 * 60 * 1000
/** Nobody is taken to have sat through a turn that was longer than this. */
export const LONG_TURN_MS = 60_000

export type State = (typeof STATES)[number]
export type StoppedState = Exclude<State, "working" | "waiting">
/** Which OpenCode stored the session. `legacy` is the old one, written in Go. */
export type Source = "v2" | "v1" | "legacy"
export type AttentionKind = (typeof ATTENTION_KINDS)[number]

/** Why a session needs a person. */
export interface Attention {
  kind: AttentionKind
  text: string
  since: string
  /** The id of the permission or question, for `logbook answer --request`. */
  request?: string
}

export interface PlanSummary {
  done: number
  total: number
  /** The task in progress. */
  current: string | null
  /** Neither done nor cancelled. It includes the blocked ones. */
  open: number
  blocked: number
  /** Only if there are any: the done tasks whose check is failing or has never run. */
  unverified?: number
}

/** How much of the option `budget` a session and its subagents have spent since the person's latest prompt. */
export interface BudgetUse {
  limit: Budget
  spent: Spent
  /** A model that was used and has no price, so that a limit in dollars does not hold. */
  unpriced?: string
}

export interface Session {
  id: string
  title: string
  directory: string
  /** The repository's main checkout, which all its worktrees share; outside git, the directory. */
  project: string
  /** What the directory has checked out now. */
  branch: string | null
  /** Only for a worker of `logbook run`: the plan's file, and the branch that the run makes. */
  run?: { file: string; branch: string }
  parentID: string | null
  source: Source
  state: State
  /** False when the state is a guess from the database alone. */
  confirmed: boolean
  attention: Attention | null
  messages: number
  /** In US dollars, without the cost of its subagents. */
  cost: number
  /** Only if its subagents, at any depth, have cost anything. */
  subagentCost?: number
  /** Only for a top-level session that was last prompted under a budget. */
  budget?: BudgetUse
  createdAt: string
  updatedAt: string
  plan: PlanSummary | null
}

/** A database that could not be read. The message names the file, the cause and the next step. */
export interface Unreadable {
  file: string
  message: string
}

export function isRunning(state: State): state is "working" | "waiting" {
  return state === "working" || state === "waiting"
}

/** An id starts with its time and ends at random, so its end tells it from the others. */
export function shortID(sessionID: string): string {
  return sessionID.slice(-6)
}

/** A damaged row's time must not fail the whole list. */
export function isoTime(ms: number): string {
  return new Date(ms).toJSON() ?? new Date(0).toJSON()
}
