// Tells gmux, when OpenCode runs under it, which session is on screen and when its turns start and end.

import { request } from "node:http"
import pLimit from "p-limit"
import { plain } from "../common/text.ts"
import type { Signal } from "../sessions/presence/activity.ts"
import type { StoppedState } from "../sessions/session.ts"
import { createEffect, createRoot } from "./kit/runtime.ts"

const TIMEOUT_MS = 2000
/** With these flags OpenCode opens a session, or starts a turn, a moment after it has loaded us. */
const SESSION_FLAG = /^(?:-s|-c|--session|--continue)(?:=|$)/
const PROMPT_FLAG = /^--prompt(?:=|$)/
const LAUNCH_MS = 15_000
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
  askIsBusy(sessionID: string): Promise<boolean>
}

// Outside the function: the number must go on rising when the host sets the plugin up again.
let turnSeq = 0

/** gmux sets `GMUX_SOCKET` for every program. `GMUX_SESSION_SOCK` may be inherited from an agent that started gmux. */
function gmuxSocket({ GMUX_SOCKET, GMUX_SESSION_SOCK, GMUX_NO_AGENT_HOOK }: NodeJS.ProcessEnv): string | undefined {
  const optedOut = GMUX_NO_AGENT_HOOK && GMUX_NO_AGENT_HOOK !== "0"
  return optedOut ? undefined : GMUX_SOCKET || GMUX_SESSION_SOCK
}

/** Returns the function that stops it. */
export function reportToGmux({ current, onSignal, askIsBusy }: Screen): () => void {
  const socket = gmuxSocket(process.env)
  if (!socket) return () => {}
  const send = sender(socket)
  const hook = (event: object) => send("POST", "/hook/event", event)
  const running = new Set<string>()
  let reported: Shown | undefined
  let inTurn = false
  /** A turn of the session on screen has been reported. */
  let hasTold = false
  /** The host has been asked for this session's state, and no turn of it has ended since. */
  let asking: Shown | undefined
  const hasFlag = (flag: RegExp) => process.argv.some((word) => flag.test(word))
  /** gmux counts a program as busy from its launch, and takes the first "idle" for the end of its work. */
  let awaitsPrompt = hasFlag(PROMPT_FLAG)

  function reportIdle(): void {
    if (!inTurn && !awaitsPrompt) send("PUT", "/status", { active: false })
  }

  async function reportState(session: Shown): Promise<void> {
    asking = session
    const isBusy = await askIsBusy(session.id).catch(() => false)
    if (session.id !== reported?.id) return
    if (isBusy && asking === session) running.add(session.id)
    startTurn()
    if (!hasTold) reportIdle()
  }

  function startTurn(): void {
    if (inTurn || !reported || !running.has(reported.id)) return
    inTurn = hasTold = true
    awaitsPrompt = false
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
    if (same) return
    // gmux has cleared the status, as it does for each new path.
    hasTold = false
    startTurn()
    void reportState(reported)
  }

  hook({ op: "ready" })
  if (!hasFlag(SESSION_FLAG) && !current()) reportIdle()
  const launching = setTimeout(() => {
    // What the flags promised has not come.
    const isOwed = awaitsPrompt || (hasFlag(SESSION_FLAG) && !reported)
    awaitsPrompt = false
    if (isOwed) reportIdle()
  }, LAUNCH_MS).unref()
  const unsubscribe = onSignal((signal) => {
    if (signal.type === "started") running.add(signal.sessionID)
    if (signal.type !== "ended" && signal.type !== "deleted") return startTurn()
    running.delete(signal.sessionID)
    if (signal.sessionID === asking?.id) asking = undefined
    if (signal.sessionID === reported?.id) endTurn(signal.type === "ended" ? signal.outcome : "interrupted")
  })
  return createRoot((dispose) => {
    createEffect(() => {
      const shown = current()
      if (shown) reportSession({ ...shown, title: plain(shown.title) })
    })
    return () => {
      dispose()
      clearTimeout(launching)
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
