export const STATES = ["working", "waiting", "idle", "error", "interrupted"] as const

export const DAY_MS = 24 * 60 * 60 * 1000

export type State = (typeof STATES)[number]
export type StoppedState = Exclude<State, "working" | "waiting">
export type Source = "v2" | "v1" | "legacy"

export interface Session {
  id: string
  title: string
  directory: string
  parentID: string | null
  source: Source
  state: State
  /** False when the state is a guess from the database alone. */
  confirmed: boolean
  messages: number
  /** In US dollars, without the cost of its subagents. */
  cost: number
  createdAt: string
  updatedAt: string
  plan: { done: number; total: number; current: string | null } | null
}

/** A database that could not be read. The message names the file, the cause and the next step. */
export interface Unreadable {
  file: string
  message: string
}

export function isRunning(state: State): state is "working" | "waiting" {
  return state === "working" || state === "waiting"
}
