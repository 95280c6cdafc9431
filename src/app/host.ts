/** What the app asks of either OpenCode. */
export interface Host {
  /** Whether the session is one of this project's. Only then may its journal be written here. */
  owns(sessionID: string): Promise<boolean>
  /** For a fork: the session that it came from, and the time of its fork point. */
  origin(sessionID: string): Promise<Origin | undefined>
  /** The message that a staged undo goes back to. */
  stagedUndo(sessionID: string): Promise<string | undefined>
  /** The `todowrite` calls that the session's transcript still holds, oldest first. */
  todoCalls(sessionID: string): Promise<TodoCall[]>
}

export interface TodoCall {
  id: string
  at: number
  input: unknown
}

export interface Origin {
  sessionID: string
  at: number
}
