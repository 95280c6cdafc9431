import type { Place } from "../../plan/history/place.ts"

export const COMMAND_TIMEOUT_MS = 30 * 60_000

export interface CommandOptions {
  /** In ms. */
  timeout?: number
  /** Called once the command is permitted and its process runs. It must not throw. */
  onStart?(): void
}

export interface CommandResult {
  /** Null if the command timed out, was killed, or was moved to the background. */
  exit: number | null
  timedOut: boolean
  /** Both streams. */
  output: string
  /** `output` is only the end. */
  truncated: boolean
  /** Where OpenCode keeps the whole output. */
  outputFile?: string
}

export interface FileRequest {
  action: "read" | "edit"
  /** An absolute path, with no symbolic link in it. */
  file: string
  /** For an edit: what is about to be written, as a unified diff. */
  patch?: string
}

export interface Call {
  sessionID: string
  /** The provider's id for the call. Some providers give every call the same one. */
  callID: string
  /** The model's message that holds the call. */
  place: Place
  /** Resolves if the host's rules, or the person whom they ask, let the agent do that. Let its errors through. */
  permit(request: FileRequest): Promise<void>
  /** Resolves once the calls before this one in its message have ended. */
  waitForEarlierCalls?(): Promise<void>
  /**
   * Runs a command through the host's shell tool, after the message's earlier calls. Missing wherever Logbook may not
   * run one for this agent. Let its errors through: they are how a denial, a rejection and an interrupt stop the agent.
   */
  runCommand?(command: string, options?: CommandOptions): Promise<CommandResult>
}

/** A tool as either host offers it. The model sees the strict `schema`; `run` gets the input as it was sent. */
export interface Tool {
  name: string
  description: string
  schema: { type: "object"; properties: Record<string, object>; required?: string[] }
  /**
   * Set if the tool runs commands: a message's later calls then wait until it has answered. `required` also keeps the
   * tool from agents whose calls have no `runCommand`.
   */
  commands?: "optional" | "required"
  /** The result for the model. A thrown error's message reaches the model as a failed call. */
  run(input: unknown, call: Call): string | Promise<string>
}
