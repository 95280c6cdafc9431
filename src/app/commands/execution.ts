// One run of a shell command, whether Logbook started it or the agent did.
import type { Place } from "../../plan/history/place.ts"

export const COMMAND_TIMEOUT_MS = 30 * 60_000

export interface CommandOptions {
  /** In ms. */
  timeout?: number
  /** Called once the command is permitted and its process runs. It must not throw. */
  onStart?(): void
}

export interface CommandResult {
  /** Null if the command timed out or was killed. */
  exit: number | null
  timedOut: boolean
  /** Both streams. */
  output: string
  /** `output` is only the end. */
  truncated: boolean
  /** Where OpenCode keeps the whole output. */
  outputFile?: string
}

export interface Execution {
  command: string
  result: CommandResult
  /** In ms since 1970. */
  startedAt: number
  seconds: number
  /** The worktree's `codeID` before the process started. Unset outside git. */
  before?: string
  /** The same, just after its end. */
  after?: string
  /** An editing tool of a session in this directory ran meanwhile. Outside git that is all we know. */
  disturbed?: boolean
}

/** A foreground shell call of the agent's own, in the session's directory. */
export interface EndedCommand {
  sessionID: string
  place: Place
  execution: Execution
}

/** Hears of the commands that the agent runs itself. */
export interface CommandListener {
  /** While Logbook runs commands itself, it follows only those of the agent's for which this holds. */
  isCheck(sessionID: string, command: string): Promise<boolean>
  /** The call counts as ended once this has resolved. */
  commandEnded(ended: EndedCommand): Promise<void>
}
