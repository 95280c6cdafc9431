// Tells gmux, when OpenCode runs under it, which session is on screen and when its turns start and end.

import { request } from "node:http"
import pLimit from "p-limit"
import { plain } from "../common/text.ts"
import type { Signal } from "../sessions/presence/activity.ts"
import type { StoppedState } from "../sessions/session.ts"
import { createEffect, createRoot } from "./kit/runtime.ts"

const TIMEOUT_MS = 2000
const OUTCOMES: Record<StoppedState, string> = { idle: "completed", interrupted: "interrupted", error: "error" }

interface Shown {
  id: string
  title: string
  directory: string
}

interface Screen {
  /** The top-level session on screen. */
  current: () => Shown | undefined
  /** Subscribes to the signals of all sessions. */
  onSignal(listener: (signal: Signal) => void): () => void
}

// Outside the function: the number must go on rising when the host sets the plugin up again.
let turnSeq = 0

/** gmux sets `GMUX_SOCKET` for every program. `GMUX_SESSION_SOCK` may be inherited from an agent that started gmux. */
function gmuxSocket({ GMUX_SOCKET, GMUX_SESSION_SOCK, GMUX_NO_AGENT_HOOK }: NodeJS.ProcessEnv): string | undefined {
  const optedOut = GMUX_NO_AGENT_HOOK && GMUX_NO_AGENT_HOOK !== "0"
  return optedOut ? undefined : GMUX_SOCKET || GMUX_SESSION_SOCK
}

/** Returns the function that stops it. */
export function reportToGmux({ current, onSignal }: Screen): () => void {
  const socket = gmuxSocket(process.env)
  if (!socket) return () => {}
  const send = sender(socket)
  const hook = (event: object) => send("POST", "/hook/event", event)
  const running = new Set<string>()
  let reported: Shown | undefined
  let inTurn = false

  function startTurn(): void {
    if (inTurn || !reported || !running.has(reported.id)) return
    inTurn = true
    hook({ op: "turn", phase: "start", turn_seq: ++turnSeq })
  }

  function endTurn(outcome: StoppedState): void {
    if (!inTurn) return
    inTurn = false
    hook({ op: "turn", phase: "end", turn_seq: turnSeq, outcome: OUTCOMES[outcome], title: reported?.title })
  }

  function reportSession({ id, title, directory }: Shown): void {
    const same = reported?.id === id
    if (same && reported?.title === title) return
    if (!same) endTurn("interrupted") // gmux follows one session, and will not hear how this turn ends.
    const reason = same ? "activity" : reported ? "resume" : "startup"
    reported = { id, title, directory }
    // A session has no file of its own, so its id is also the reference that gmux keeps.
    hook({ op: "session", path: id, id, slug: title, name: title, cwd: directory, reason })
    startTurn()
  }

  hook({ op: "ready" })
  send("PUT", "/status", { active: false }) // gmux counts a program as busy from its launch.
  const unsubscribe = onSignal((signal) => {
    if (signal.type === "started") running.add(signal.sessionID)
    if (signal.type !== "ended" && signal.type !== "deleted") return startTurn()
    running.delete(signal.sessionID)
    if (signal.sessionID === reported?.id) endTurn(signal.type === "ended" ? signal.outcome : "interrupted")
  })
  return createRoot((dispose) => {
    createEffect(() => {
      const shown = current()
      if (shown) reportSession({ ...shown, title: plain(shown.title) })
    })
    return () => {
      dispose()
      unsubscribe()
      endTurn("interrupted")
    }
  })
}

/** Sends in order, and nobody waits for it. A message that fails is dropped: the next one tells the truth again. */
function sender(socketPath: string): (method: string, path: string, body: object) => void {
  const inOrder = pLimit(1)
  return (method, path, body) => {
    const deliver = (done: (result?: unknown) => void) => {
      const text = JSON.stringify(body)
      const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(text) }
      request({ socketPath, method, path, headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) })
        .on("socket", (socket) => socket.unref())
        .on("response", (response) => done(response.on("error", done).resume()))
        .on("error", done)
        .end(text)
    }
    inOrder(() => new Promise(deliver)).catch(() => {})
  }
}
