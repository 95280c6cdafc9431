import type { Cut, Place } from "../plan/history/place.ts"

/** What the app asks of either OpenCode. */
export interface Host {
  /** Whether the session runs in this app's directory. Only then may its journal be written here. */
  owns(sessionID: string): Promise<boolean>
  /** A session of any project. Undefined if there is none with that id. */
  session(sessionID: string): Promise<HostSession | undefined>
  /** For a fork: where it came from. */
  origin(sessionID: string): Promise<Origin | undefined>
  /** The message that a staged undo goes back to. */
  stagedUndo(sessionID: string): Promise<string | undefined>
  /** False once an undo that was kept has deleted the message. */
  hasMessage(sessionID: string, messageID: string): Promise<boolean>
  cutBefore(sessionID: string, messageID: string): Promise<Cut>
  /** The `todowrite` calls that the session's transcript still holds, oldest first. */
  todoCalls(sessionID: string): Promise<TodoCall[]>
}

export interface HostSession {
  title: string
  directory: string
  /** The host's own id for the repository. */
  projectID: string
  /** Set for a subagent. */
  parentID?: string
  /** In US dollars, without its subagents'. */
  cost?: number
}

export interface TodoCall {
  id: string
  place: Place
  at: number
  input: unknown
}

export interface Origin {
  sessionID: string
  /** The fork has the messages before this. */
  cut: Cut
  /** The places of the fork's messages, as far as the host shows them. */
  places: Place[]
}
