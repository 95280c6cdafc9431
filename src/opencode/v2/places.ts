// Finds a message's place in its conversation. OpenCode 2 tells a message's `seq` only in the event that makes it.
import { setTimeout as delay } from "node:timers/promises"
import QuickLRU from "quick-lru"
import type { Place } from "../../plan/history/place.ts"

const MOST_REMEMBERED = 1024
/** An event may come after the call that follows it, and never comes if the plugin was reloaded in between. */
const PATIENCE_MS = 1000

export class Places {
  private readonly places = new QuickLRU<string, Promise<Place>>({ maxSize: MOST_REMEMBERED })
  private readonly awaited = new Map<string, (place: Place) => void>()

  record(message: string, seq: number): void {
    if (this.awaited.has(message)) this.awaited.get(message)?.({ message, seq })
    else if (!this.places.has(message)) this.places.set(message, Promise.resolve({ message, seq }))
  }

  /** All calls of one message get the same promise, so they go on in the order in which they came. */
  of(message: string): Promise<Place> {
    const place = this.places.get(message) ?? this.waitFor(message)
    this.places.set(message, place)
    return place
  }

  private waitFor(message: string): Promise<Place> {
    const recorded = new Promise<Place>((resolve) => this.awaited.set(message, resolve))
    const givenUp = delay(PATIENCE_MS, { message }, { ref: false })
    return Promise.race([recorded, givenUp]).finally(() => this.awaited.delete(message))
  }
}
