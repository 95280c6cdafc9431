// An agent may end its turn to wait for a background command, whose end wakes it. For a person, that turn goes on.
// The host does not say whether a command will ever end, so a wait is limited, and a server starts none.
import type { Signal } from "../sessions/presence/activity.ts"
import { LONGEST_WAIT_MS } from "../sessions/state.ts"
import { asksPerson } from "./conversation/wording.ts"

/** As in `npm run dev`, `vite preview`, `tsc --watch`, `node server.js` and `python -m http.server`. */
const SERVER = /(?:^|[\s:./]|--)(?:dev|serve|server|runserver|start|preview|watch)(?:\.\w+)?(?:\s|$)/

export interface BackgroundCommand {
  shellID: string
  command: string
}

type Ending = Extract<Signal, { type: "ended" }>

interface Commands {
  /** Those that ran when the agent last stopped. */
  running: BackgroundCommand[]
  /** Of those, the ones that it may be waiting for, until that stop's signal comes. */
  awaited: BackgroundCommand[]
  /** The ids of those that have outlasted a wait or the prompt that led to them. */
  leftRunning: Set<string>
  limit?: NodeJS.Timeout
}

export class BackgroundWaits {
  private readonly sessions = new Map<string, Commands>()

  constructor(private readonly pass: (signal: Signal) => void) {}

  /** The agent of a top-level session is about to stop, with these commands of its own still running. */
  stopping(sessionID: string, running: BackgroundCommand[], lastWords: string): void {
    const { leftRunning = new Set<string>(), limit } = this.sessions.get(sessionID) ?? {}
    clearTimeout(limit)
    const mayEnd = running.filter(({ shellID, command }) => !leftRunning.has(shellID) && !isServer(command))
    if (running.length === 0) this.sessions.delete(sessionID)
    else this.sessions.set(sessionID, { running, awaited: asksPerson(lastWords) ? [] : mayEnd, leftRunning })
  }

  /** No command that runs by now is waited for again. */
  leaveRunning(sessionID: string): void {
    const commands = this.sessions.get(sessionID)
    if (commands) commands.leftRunning = new Set(commands.running.map(({ shellID }) => shellID))
  }

  /** Passes each signal on, but holds back the end of a turn that waits. An agent whose plan is finished does not. */
  take(signal: Signal, isPlanFinished = false): void {
    const { type, sessionID } = signal
    const commands = this.sessions.get(sessionID)
    if (type === "started" || type === "ended" || type === "deleted") clearTimeout(commands?.limit)
    if (type === "deleted") this.sessions.delete(sessionID)
    const awaited = (type === "ended" && commands?.awaited.splice(0)) || []
    if (commands && awaited.length > 0 && type === "ended" && signal.outcome === "idle" && !isPlanFinished) {
      commands.limit = setTimeout(() => this.giveUp(signal), LONGEST_WAIT_MS).unref()
      this.pass({ type: "awaiting", sessionID, commands: awaited, workLeft: signal.workLeft })
    } else this.pass(signal)
  }

  close(): void {
    for (const { limit } of this.sessions.values()) clearTimeout(limit)
  }

  private giveUp(ending: Ending): void {
    this.leaveRunning(ending.sessionID)
    this.pass(ending)
  }
}

/** By the last command of a list, so that `cd server && npm test` is none. */
function isServer(command: string): boolean {
  return SERVER.test(command.split("&&").at(-1) ?? "")
}
