import type { RunEvent } from "../events.ts"
import type { OrderedJob } from "../order.ts"
import type { Agents, Repository } from "../ports.ts"
import type { RunState } from "../state.ts"

/** What the steps of one command share. */
export interface RunContext {
  /** The plan's path from the top of the repository, and from the directory that the sessions run in. */
  file: { path: string; fromDirectory: string }
  branch: string
  jobs: readonly OrderedJob[]
  /** Those of `--check`. */
  checks: readonly string[]
  repository: Repository
  agents: Agents
  state(): RunState
  record(event: RunEvent): void
  /** Tells that the run waits for a person, and why. */
  needsPerson(text: string): void
  /** Aborted when the run is stopped. */
  signal: AbortSignal
}
