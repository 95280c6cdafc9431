// Pieces OpenCode 1's events together into steps, for the ledger.

import QuickLRU from "quick-lru"
import type { App } from "../../app/app.ts"
import { StepRecorder } from "../../app/work/step-recorder.ts"
import { type ObservedStep, totalTokens } from "../../ledger/observed.ts"
import { readParts } from "../../ledger/v1-parts.ts"
import type { HostEvent } from "./signals.ts"

const MOST_RUNNING = 256

/** Returns the function that takes each of the host's events. */
export function recordSteps(app: App): (event: HostEvent) => void {
  const recorder = new StepRecorder(app)
  /** By the message's id. */
  const running = new QuickLRU<string, { step: ObservedStep; parts: Map<string, unknown> }>({ maxSize: MOST_RUNNING })

  return ({ type, properties }) => {
    if (type === "session.status" && properties.status.type === "idle") recorder.turnEnded(properties.sessionID)
    else if (type === "message.part.updated") {
      const { part } = properties
      const known = running.get(part.messageID)
      if (!known || part.type === "text" || part.type === "reasoning") return
      Object.assign(known.step, readParts(known.parts.set(part.id, part).values()))
    } else if (type === "message.updated" && properties.info.role === "assistant") {
      const { id, sessionID, time, cost, tokens } = properties.info
      const known = running.get(id)
      // A fork's copies of messages come complete, and so never start.
      if (known && time.completed) {
        running.delete(id)
        recorder.ended(Object.assign(known.step, { cost, tokens: totalTokens(tokens) }))
      } else if (!known && !time.completed) {
        const place = { message: id, created: time.created }
        const step = { sessionID, place, startedAt: time.created, cost: 0, tokens: 0, ...readParts([]) }
        running.set(id, { step, parts: new Map() })
        recorder.started(step)
      }
    }
  }
}
