// A question to the host has three outcomes: an answer, "there is no such session", and a failure. They are kept apart.
import { setTimeout as delay } from "node:timers/promises"
import { messageOf } from "../common/errors.ts"

const PAUSES_MS = [20, 200]

/** Asks again after a failure, and throws if that lasts. */
export async function askHost<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
  for (let tries = 0; ; tries++) {
    try {
      return await ask()
    } catch (error) {
      const pause = PAUSES_MS[tries]
      if (!pause) throw new Error(`OpenCode failed to answer: ${messageOf(error)}`, { cause: error })
      await delay(pause)
    }
  }
}

/** A plan may be asked for under any id. Both hosts fail on one that they could not have made. */
export function isSessionID(id: string): boolean {
  return id.startsWith("ses")
}
