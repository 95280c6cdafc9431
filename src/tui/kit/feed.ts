// Keeps something that the server knows about sessions current on the screen. Nothing runs until it has changed.
import type { Signal } from "solid-js"
import { createEffect, createMemo, createSignal, onCleanup } from "./runtime.ts"

/** How many sessions that have left the screen are kept, so that they show at once when they come back. */
const MOST_UNWATCHED = 32

interface Entry<Value> {
  value: Signal<Value | undefined>
  watchers: number
  fetching?: Promise<void>
  stale?: boolean
}

export class Feed<Value> {
  private readonly entries = new Map<string, Entry<Value>>()

  constructor(
    private readonly fetch: (input: { sessionID: string }) => Promise<Value>,
    private readonly arrived?: (sessionID: string, value: Value, before: Value | undefined) => void,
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
    entry.fetching ??= this.catchUp(sessionID, entry)
    await entry.fetching
  }

  /** One fetch at a time, so that answers cannot overtake each other and a burst of changes costs two. */
  private async catchUp(sessionID: string, entry: Entry<Value>): Promise<void> {
    const [value, setValue] = entry.value
    while (entry.stale) {
      entry.stale = false
      // The server half is off, or is starting again and will say so.
      const fetched = await this.fetch({ sessionID }).catch(() => undefined)
      const before = value()
      setValue(() => fetched)
      if (fetched) this.arrived?.(sessionID, fetched, before)
    }
    entry.fetching = undefined
  }

  private hold(sessionID: string | undefined): Entry<Value> | undefined {
    if (sessionID === undefined) return undefined
    const entry = this.entries.get(sessionID) ?? { value: createSignal<Value>(), watchers: 0 }
    this.entries.delete(sessionID)
    this.entries.set(sessionID, entry)
    entry.watchers++
    onCleanup(() => entry.watchers--)
    const unwatched = [...this.entries].filter(([, { watchers }]) => watchers === 0)
    for (const [id] of unwatched.slice(0, -MOST_UNWATCHED)) this.entries.delete(id)
    return entry
  }
}
