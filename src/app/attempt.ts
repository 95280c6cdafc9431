import { messageOf } from "../common/errors.ts"
import type { Events } from "./events.ts"

/**
 * Runs a step that must not stop the agent. If it fails, that becomes a warning and the result is undefined. `what`
 * completes "Could not …".
 */
export type Attempt = <Result>(what: string, step: () => Result | Promise<Result>) => Promise<Result | undefined>

export function attempting(events: Events): Attempt {
  return async (what, step) => {
    try {
      return await step()
    } catch (error) {
      events.emit("warning", `Could not ${what}. ${messageOf(error)}`)
      return undefined
    }
  }
}
