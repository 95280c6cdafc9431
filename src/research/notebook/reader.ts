// Keeps a notebook in step with its journals, reading only what is new. It writes nothing.
import { groupBy } from "../../common/group-by.ts"
import { maskData } from "../../common/secrets.ts"
import type { Steps } from "../../common/slices.ts"
import { Journal, MOST_LOCATED, type OrderedEntry } from "../journal/journal.ts"
import type { Listed } from "../journal/listing.ts"
import { NotebookBuilder } from "./builder.ts"

export class NotebookReader {
  private builder = new NotebookBuilder()
  private readonly journals = new Map<string, Journal>()
  /** For each name that several files have, the entries that were taken from any of them. */
  private readonly copies = new Map<string, Copies>()
  private latest = Number.NEGATIVE_INFINITY

  /** With `masked`, the notebook holds no secret, and can be sent on. */
  constructor(private readonly masked = false) {}

  *read(listed: readonly Listed[]): Steps<NotebookBuilder> {
    if (!(yield* this.catchUp(listed))) {
      this.builder = new NotebookBuilder()
      this.journals.clear()
      this.copies.clear()
      this.latest = Number.NEGATIVE_INFINITY
      yield* this.catchUp(listed)
    }
    const flawed = [...this.journals.values()].map((journal) => journal.skipped()).filter(({ count }) => count > 0)
    this.builder.notebook.skipped = {
      count: flawed.reduce((sum, { count }) => sum + count, 0),
      first: flawed.flatMap(({ first }) => first).slice(0, MOST_LOCATED),
    }
    return this.builder
  }

  /** False if the past has changed: a journal was rewritten, deleted or copied, or older entries have turned up. */
  private *catchUp(listed: readonly Listed[]): Steps<boolean> {
    if (!this.track(listed)) return false
    const entries: OrderedEntry[] = []
    for (const each of listed) {
      const journal = this.journals.get(each.file) as Journal
      const fresh = yield* journal.readNew(each)
      if (journal.rewritten) return false
      const copies = this.copies.get(each.name)
      for (const entry of fresh) if (!copies || copies.isFirst(each.file, entry)) entries.push(entry)
      yield
    }
    // A session's start is written with its first finding, long after it happened, and concerns no other session.
    if (entries.some(({ order, event }) => order < this.latest && event.type !== "session_start")) return false
    entries.sort((a, b) => a.order - b.order).reverse()
    // Not past now, or one entry from a wrong clock would make every later one look old.
    this.latest = Math.min(Math.max(entries[0]?.order ?? 0, this.latest), Date.now())
    // Taken off the list, so that each can be freed as the notebook grows.
    for (let entry = entries.pop(); entry; entry = entries.pop()) {
      this.builder.take(this.masked ? { ...entry, event: maskData(entry.event) } : entry)
      yield
    }
    return true
  }

  /** Starts to follow the files that are new. False if one is gone, or is the first copy of one that was read. */
  private track(listed: readonly Listed[]): boolean {
    const known = listed.filter(({ file }) => this.journals.has(file)).length
    if (known < this.journals.size) return false
    if (known === listed.length) return true
    for (const [name, files] of groupBy(listed, ({ name }) => name)) {
      if (files.length > 1 && !this.copies.has(name)) {
        if (files.some(({ file }) => this.journals.has(file))) return false
        this.copies.set(name, new Copies())
      }
      for (const { file } of files) if (!this.journals.has(file)) this.journals.set(file, new Journal(file))
    }
    return true
  }
}

/** Tells entries apart by time and type, not by content, so that a line that was corrected in one copy counts once. */
class Copies {
  /** By time and type: how many such entries each file has had. */
  private readonly counts = new Map<string, Record<string, number>>()

  isFirst(file: string, { ts, event }: OrderedEntry): boolean {
    const key = ts + event.type
    const counts = this.counts.get(key) ?? {}
    const most = Math.max(0, ...Object.values(counts))
    counts[file] = (counts[file] ?? 0) + 1
    this.counts.set(key, counts)
    return counts[file] > most
  }
}
