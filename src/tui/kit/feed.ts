// A feed keeps one kind of data, such as plans, current for the sessions on screen. It fetches only when told of a
// change, and after a fetch that failed.
import type { Signal } from "solid-js"
import { createEffect, createMemo, createSignal, onCleanup, untrack } from "./runtime.ts"

/** How many sessions that have left the screen are kept, so that they show at once when they come back. */
const MOST_UNWATCHED = 32
const RETRY_MS = { first: 250, longest: 30_000 }

/** The server half is not loaded, so there is nothing to show. It announces itself when it loads. */
export class TurnedOff extends Error {}

interface Subscription<Value> {
  value: Signal<Value | undefined>
  watchers: number
  /** Fetches that have failed in a row. */
  failures: number
  fetching?: Promise<void>
  stale?: boolean
  retry?: NodeJS.Timeout
}

export class Feed<Value> {
  private readonly entries = new Map<string, Subscription<Value>>()

  constructor(
    private readonly fetch: (
      input: { sessionID: string },
      before: NoInfer<Value> | undefined,
      offScreen: boolean,
    ) => Promise<Value>,
    private readonly onFetched?: (sessionID: string, value: Value, before: Value | undefined) => void,
  ) {}

  /** Follows a session's value for as long as the calling component lives. Undefined until it is known. */
  watch(sessionID: () => string | undefined): () => Value | undefined {
    const id = createMemo(sessionID)
    const entry = createMemo(() => this.hold(id()))
    createEffect(() => entry() && void this.refresh(id()))
    return () => entry()?.value[0]()
  }

  /** Fetches a kept session's value again, or that of each one on screen. */
  async refresh(sessionID?: string): Promise<void> {
    if (sessionID === undefined) {
      await Promise.all([...this.entries].map(([id, { watchers }]) => watchers > 0 && this.refresh(id)))
      return
    }
    const entry = this.entries.get(sessionID)
    if (!entry) return
    entry.stale = true
    entry.fetching ??= this.fetchWhileStale(sessionID, entry)
    await entry.fetching
  }

  /** One fetch at a time, so that answers cannot overtake each other and a burst of changes costs two. */
  private async fetchWhileStale(sessionID: string, entry: Subscription<Value>): Promise<void> {
    const [value, setValue] = entry.value
    while (entry.stale) {
      entry.stale = false
      clearTimeout(entry.retry)
      const before = untrack(value)
      try {
        const fetched = await this.fetch({ sessionID }, before, entry.watchers === 0)
        entry.failures = 0
        setValue(() => fetched)
        this.onFetched?.(sessionID, fetched, before)
      } catch (error) {
        // After any other failure the last value stays on screen.
        if (error instanceof TurnedOff) setValue(undefined)
        const wait = Math.min(RETRY_MS.first * 2 ** entry.failures++, RETRY_MS.longest)
        entry.retry = setTimeout(() => entry.watchers > 0 && void this.refresh(sessionID), wait).unref()
      }
    }
    entry.fetching = undefined
  }

  private hold(sessionID: string | undefined): Subscription<Value> | undefined {
    if (sessionID === undefined) return undefined
    const entry = this.entries.get(sessionID) ?? { value: createSignal<Value>(), watchers: 0, failures: 0 }
    this.entries.delete(sessionID)
    this.entries.set(sessionID, entry)
    entry.watchers++
    onCleanup(() => entry.watchers--)
    const unwatched = [...this.entries].filter(([, { watchers }]) => watchers === 0)
    for (const [id] of unwatched.slice(0, -MOST_UNWATCHED)) this.entries.delete(id)
    return entry
  }
}
