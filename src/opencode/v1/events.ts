// Tells the plugin what happens in this project's sessions.

import type { Hooks } from "@opencode-ai/plugin"
import pLimit from "p-limit"
import type { Signal } from "../../sessions/presence/activity.ts"
import type { LogbookPlugin } from "../plugin.ts"
import { FORK_TITLE, type Sessions } from "./sessions.ts"
import { type HostEvent, signals } from "./signals.ts"
import { recordSteps } from "./steps.ts"

/** A fork is announced empty and then filled, message by message, with no sign of the end but a pause. */
const FORK_PAUSE_MS = 50
const PATCHED_FILE = /^\+{3} b\/([^\t\n]+)/gm

export function eventHooks(plugin: LogbookPlugin, sessions: Sessions): Hooks {
  const { plans } = plugin.app
  const signalsOf = signals()
  const recordStep = recordSteps(plugin.app)
  const fillingForks = new Map<string, NodeJS.Timeout | undefined>()
  const queue = pLimit(1)

  function inTurn(what: string, step: () => Promise<unknown>): void {
    void queue(() => plugin.app.attempt(what, step))
  }

  async function take(signal: Signal): Promise<void> {
    const { sessionID } = signal
    if (signal.type === "ended" && sessions.interrupted.delete(sessionID))
      return plugin.take({ ...signal, outcome: "interrupted" })
    const stopped = signal.type === "ended" && signal.outcome === "idle"
    const nudge = stopped && (await plugin.autoContinue.stopped(sessionID, () => sessions.howItStopped(sessionID)))
    // An agent that is sent back to work has not ended its turn, and `logbook wait` must not return.
    const resumed =
      nudge &&
      (await plugin.app.attempt("continue the agent", () => sessions.resume(sessionID, nudge).then(() => true)))
    if (!resumed) await plugin.take(signal)
  }

  async function followUndo(
    sessionID: string,
    undo?: { messageID: string; snapshot?: string; diff?: string },
  ): Promise<void> {
    if (undo) {
      await finishFork(sessionID)
      await plugin.app.attempt("keep the findings", () => plugin.app.research?.afterUndo())
      const files = Array.from(undo.diff?.matchAll(PATCHED_FILE) ?? [], ([, path = ""]) => path)
      await plans.undoStaged(sessionID, undo.messageID, undo.snapshot ? { files, redoesAll: true } : undefined)
    } else if (!fillingForks.has(sessionID)) await plans.undoEnded(sessionID, false)
  }

  function followFork(sessionID: string): void {
    clearTimeout(fillingForks.get(sessionID))
    const later = () => inTurn("follow a fork", () => plans.forked(sessionID))
    fillingForks.set(sessionID, setTimeout(later, FORK_PAUSE_MS).unref())
  }

  function leaveFork(sessionID: string): boolean {
    clearTimeout(fillingForks.get(sessionID))
    return fillingForks.delete(sessionID)
  }

  async function finishFork(sessionID: string): Promise<void> {
    if (leaveFork(sessionID)) await plans.forked(sessionID)
  }

  async function followConversation({ type, properties }: HostEvent): Promise<void> {
    if (type === "session.created" && FORK_TITLE.test(properties.info.title)) followFork(properties.info.id)
    if (type === "message.updated" && fillingForks.has(properties.sessionID)) followFork(properties.sessionID)
    if (type === "session.deleted") leaveFork(properties.info.id)
    // A redo and the next prompt both end an undo with an update. Only the prompt removes messages before that.
    if (type === "session.updated") await followUndo(properties.info.id, properties.info.revert)
    if (type === "message.removed") await plans.undoEnded(properties.sessionID, true)
  }

  return {
    async event({ event }) {
      // Not in turn with the rest: the message's calls are about to start.
      const message = event.type === "message.updated" ? event.properties.info : undefined
      if (message?.role === "assistant" && !message.time.completed) sessions.replyStarted(message)
      void plugin.app.attempt("record a step", () => recordStep(event as HostEvent))
      inTurn(`follow ${event.type}`, async () => {
        await followConversation(event as HostEvent)
        for (const signal of signalsOf(event)) await take(signal)
      })
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      if (parts.every((part) => part.type === "text" && part.synthetic)) return
      await queue(() => {}) // Until the events before this message are handled.
      await plugin.app.attempt("follow a fork", () => finishFork(sessionID))
      const text = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n")
      await plugin.prompted(sessionID, { id: message.id, text })
    },
  }
}
