// Follows each running session's turn. A signal is a host's event in words that fit both OpenCode versions.
import type { Fields } from "../../common/loose.ts"
import { clip } from "../../common/words.ts"
import { Loops, type SeenCall } from "../attention/loops.ts"
import {
  type Form,
  type OpenRequest,
  type Permission,
  permissionRequest,
  questionRequest,
} from "../attention/request.ts"
import type { State, StoppedState } from "../session.ts"
import type { Reasons, Trouble } from "./presence.ts"

const LONGEST_MESSAGE_BYTES = 2000

export type Signal = { sessionID: string } & (
  | { type: "started" } // May repeat within a turn.
  | { type: "tool"; callID: string; name?: string; input?: Fields } // The name may come before the input.
  | { type: "toolEnded"; callID: string; failure?: string }
  | { type: "permission"; permission: Permission; callID?: string }
  | { type: "question"; form: Form }
  | { type: "answered"; requestID: string }
  | { type: "retrying"; cause: string; attempt: number; at: number } // The attempt to come, and its time.
  | { type: "replying" } // The model's reply has begun to arrive.
  | { type: "awaiting"; commands: { shellID: string; command: string }[]; workLeft?: boolean } // In place of an end.
  | { type: "ended"; outcome: StoppedState; error?: string; workLeft?: boolean }
  | { type: "deleted" }
)

export interface ActivityChange {
  sessionID: string
  state: State
  /** The tool that this turn called last. */
  tool?: string
  reasons: Reasons
}

/** Reports each change of a session's state, tool or reasons once. It remembers running sessions only. */
export class Activity {
  private readonly turns = new Map<string, RunningTurn>()

  constructor(private readonly changed: (change: ActivityChange) => void) {}

  take(signal: Signal): void {
    const { sessionID } = signal
    const turn = this.turns.get(sessionID)
    if (signal.type === "deleted") {
      this.turns.delete(sessionID)
    } else if (signal.type === "ended") {
      // Also without a known turn: it may have begun before the plugin was reloaded.
      this.turns.delete(sessionID)
      const reasons = { error: signal.error && clip(signal.error, LONGEST_MESSAGE_BYTES), workLeft: signal.workLeft }
      this.changed({ sessionID, state: signal.outcome, tool: turn?.tool, reasons })
    } else if (signal.type === "awaiting") {
      this.turns.delete(sessionID)
      const text = clip(signal.commands.map(({ command }) => command).join("\n"), LONGEST_MESSAGE_BYTES)
      const awaits = { text, since: new Date().toISOString(), shellIDs: signal.commands.map(({ shellID }) => shellID) }
      this.changed({ sessionID, state: "working", tool: turn?.tool, reasons: { awaits, workLeft: signal.workLeft } })
    } else if (signal.type === "started") {
      if (turn) return
      this.turns.set(sessionID, new RunningTurn())
      this.changed({ sessionID, state: "working", reasons: {} })
    } else if (turn) {
      turn.take(signal)
      if (turn.hasNews()) this.changed({ sessionID, ...turn.describe() })
    }
  }

  /** Whether a permission or a question of this very session is open. */
  isWaiting(sessionID: string): boolean {
    return this.turns.get(sessionID)?.describe().state === "waiting"
  }
}

class RunningTurn {
  tool: string | undefined
  private readonly calls = new Map<string, SeenCall>()
  private readonly requests = new Map<string, OpenRequest>()
  private readonly loops = new Loops()
  private retry: Trouble | undefined
  private told = this.version()

  take(signal: Signal): void {
    switch (signal.type) {
      case "tool": {
        const name = signal.name ?? this.calls.get(signal.callID)?.name ?? "a tool"
        this.calls.set(signal.callID, { name, input: signal.input ?? {} })
        this.tool = signal.name ?? this.tool
        this.retry = undefined
        return
      }
      case "toolEnded": {
        const call = this.calls.get(signal.callID)
        this.calls.delete(signal.callID)
        if (call) this.loops.callEnded(call, signal.failure)
        return
      }
      case "permission":
        this.open(permissionRequest(signal.permission, this.calls.get(signal.callID ?? "")?.input))
        return
      case "question":
        this.open(questionRequest(signal.form))
        return
      case "answered":
        this.requests.delete(signal.requestID)
        return
      case "retrying": {
        const next = `attempt ${signal.attempt} at ${new Date(signal.at).toTimeString().slice(0, 8)}`
        const text = `${clip(signal.cause, LONGEST_MESSAGE_BYTES)} (${next})`
        this.retry = { text, since: this.retry?.since ?? new Date().toISOString() }
        return
      }
      case "replying":
        this.retry = undefined
    }
  }

  describe(): Omit<ActivityChange, "sessionID"> {
    const requests = this.requests.size > 0 ? [...this.requests.values()] : undefined
    const reasons = { requests, retry: this.retry, loop: this.loops.current() }
    return { state: requests ? "waiting" : "working", tool: this.tool, reasons }
  }

  /** Whether `describe` has changed since this was last asked. */
  hasNews(): boolean {
    const before = this.told
    this.told = this.version()
    return this.told !== before
  }

  private version(): string {
    return JSON.stringify([this.tool, [...this.requests.keys()], this.retry, this.loops.current()])
  }

  private open(request: OpenRequest): void {
    if (!this.requests.has(request.id)) this.requests.set(request.id, request)
  }
}
