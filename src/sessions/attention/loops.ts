// Finds a loop: a call that fails the same way again and again, whatever the agent does in between.

import QuickLRU from "quick-lru"
import type { Fields } from "../../common/loose.ts"
import { clip } from "../../common/words.ts"
import type { Trouble } from "../presence/presence.ts"

const FAILURES_IN_A_LOOP = 5
const MOST_CALLS_REMEMBERED = 50
const COMPARED_CHARACTERS = 4000
/** What differs between two runs that fail alike: clock times, durations, decimals, and hexadecimal ids. Not counts. */
const VARYING = /\d\d:\d\d:\d\d|\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|\b\d+\.\d+|\b0x[\da-f]+|[\da-f]{8,}\w*/gi

export interface SeenCall {
  name: string
  input: Fields
}

/** The failures in a row of one call. Calls are numbered as they end. */
interface Streak {
  label: string
  failure: string
  count: number
  lastCall: number
  /** The most other calls that came between two of the failures. */
  widestGap: number
  loopingSince?: string
}

/** Follows the calls of one turn. */
export class Loops {
  private readonly streaks = new QuickLRU<string, Streak>({ maxSize: MOST_CALLS_REMEMBERED })
  private calls = 0

  /** `failure` is the error, or a failed command's output. It is missing if the call went well. */
  callEnded({ name, input }: SeenCall, failure?: string): void {
    this.calls++
    if (failure === undefined && this.streaks.size === 0) return
    // A model words a command's description anew each time.
    const label = typeof input.command === "string" ? input.command : `${name} ${JSON.stringify(input)}`
    if (failure === undefined) return void this.streaks.delete(label)

    const essence = failure
      .slice(-2 * COMPARED_CHARACTERS)
      .replace(VARYING, "")
      .slice(-COMPARED_CHARACTERS)
    const last = this.streaks.get(label)
    const streak =
      last?.failure === essence ? last : { label, failure: essence, count: 0, lastCall: this.calls, widestGap: 0 }
    streak.widestGap = Math.max(streak.widestGap, this.calls - streak.lastCall - 1)
    streak.lastCall = this.calls
    if (++streak.count === FAILURES_IN_A_LOOP) streak.loopingSince = new Date().toISOString()
    this.streaks.set(label, streak)
  }

  /** A loop is over once the agent has stayed away from the call for longer than it did within the loop. */
  current(): Trouble | undefined {
    if (this.streaks.size === 0) return undefined
    for (const { label, count, lastCall, widestGap, loopingSince } of this.streaks.values()) {
      if (loopingSince && this.calls - lastCall <= widestGap)
        return { text: `${clip(label, 500)} (failed ${count} times in a row)`, since: loopingSince }
    }
    return undefined
  }
}
