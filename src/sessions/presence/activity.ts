// Turns what a host says about its sessions into their states.
import type { StoppedState, State } from "../session.ts"

export type Signal = { sessionID: string } & (
  | { type: "started" } // May repeat within a turn.
  | { type: "tool"; name: string }
  | { type: "asked" | "answered"; requestID: string }
  | { type: "ended"; outcome: StoppedState }
  | { type: "deleted" }
)

export interface ActivityChange {
  sessionID: string
  state: State
  /** The tool that this turn called last. */
  tool?: string
}

interface Turn {
  requests: Set<string>
  tool?: string
}

/** Reports each change of a session's state or tool once. It remembers running sessions only. */
export class Activity {
  private readonly turns = new Map<string, Turn>()

  constructor(private readonly changed: (change: ActivityChange) => void) {}

  take(signal: Signal): void {
    const { sessionID } = signal
    const turn = this.turns.get(sessionID)
    if (signal.type === "deleted") {
      this.turns.delete(sessionID)
    } else if (signal.type === "ended") {
      // Also without a known turn: it may have begun before the plugin was reloaded.
      this.turns.delete(sessionID)
      this.changed({ sessionID, state: signal.outcome, tool: turn?.tool })
    } else if (turn) {
      this.advance(turn, signal)
    } else if (signal.type === "started") {
      this.turns.set(sessionID, { requests: new Set() })
      this.changed({ sessionID, state: "working" })
    }
  }

  /** Whether a permission or a question of this very session is open. */
  isWaiting(sessionID: string): boolean {
    return Boolean(this.turns.get(sessionID)?.requests.size)
  }

  private advance(turn: Turn, signal: Signal): void {
    const { sessionID } = signal
    const before = { waiting: this.isWaiting(sessionID), tool: turn.tool }
    if (signal.type === "tool") turn.tool = signal.name
    if (signal.type === "asked") turn.requests.add(signal.requestID)
    if (signal.type === "answered") turn.requests.delete(signal.requestID)
    const waiting = this.isWaiting(sessionID)
    if (waiting === before.waiting && turn.tool === before.tool) return
    this.changed({ sessionID, state: waiting ? "waiting" : "working", tool: turn.tool })
  }
}
