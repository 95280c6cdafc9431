/** What the server half needs from either OpenCode. */
export interface Host {
  /** The project that this instance of the plugin serves. */
  directory: string
  warn(message: string): void
  /** Tells the TUI that it has something new to show for a session. */
  announce(sessionID: string): void
  /** For a fork: the session that it came from, and the time of its fork point. */
  origin(sessionID: string): Promise<{ sessionID: string; at: number } | undefined>
  /** The `todowrite` calls that the session's transcript still holds, oldest first. */
  todoCalls(sessionID: string): Promise<{ id: string; at: number; input: unknown }[]>
}
