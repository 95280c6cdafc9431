import * as v from "valibot"
import { fileError } from "../common/errors.ts"
import { appendPrivately, LineReader } from "../common/lines.ts"
import { type Cut, isPastCut } from "../plan/history/place.ts"
import { planFiles } from "../plan/paths.ts"
import { PlaceSchema } from "../plan/store/decode.ts"

/** What every entry has. Each type of entry spreads these into a schema of its own. */
export const ENTRY_FIELDS = {
  /** An ISO time. */
  at: v.pipe(v.string(), v.isoTimestamp()),
  /** The model's message during which it happened. */
  place: v.optional(PlaceSchema),
  /** On an entry that was inherited: the session in which it happened. */
  from: v.optional(v.string()),
}

const EntrySchema = v.looseObject({ type: v.string(), ...ENTRY_FIELDS })

export type Entry = v.InferOutput<typeof EntrySchema>

/** Money and time stay with the session that spent them, so that nothing counts twice. */
const SPENDING = ["cost", "tokens", "seconds"]

export class Ledger {
  private readonly reader: LineReader
  private lines: unknown[] = []
  /** For each schema that was asked for: the entries that fit it among the first `checked` lines. */
  private readonly matches = new Map<v.GenericSchema, { checked: number; entries: readonly unknown[] }>()

  constructor(
    readonly sessionID: string,
    env?: NodeJS.ProcessEnv,
    private readonly file = planFiles(sessionID, env).ledger,
  ) {
    this.reader = new LineReader(this.file, {
      reset: () => {
        this.lines = []
        this.matches.clear()
      },
      line: (value) => this.lines.push(value),
    })
  }

  /** The entries that fit the schema, oldest first. It is the same array until another such entry is added. */
  entries<Output>(schema: v.GenericSchema<unknown, Output>): readonly Output[] {
    try {
      this.reader.read()
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
    const { checked = 0, entries: known = [] } = this.matches.get(schema) ?? {}
    const added = this.lines.slice(checked).flatMap((line) => {
      const { success, output } = v.safeParse(schema, line, { abortEarly: true })
      return success ? [output] : []
    })
    const entries = added.length > 0 ? known.concat(added) : known
    this.matches.set(schema, { checked: this.lines.length, entries })
    return entries as readonly Output[]
  }

  /** Appends in one write. Once it returns, the entries outlive the process. */
  add(...entries: Entry[]): void {
    appendPrivately(this.file, entries)
  }

  /** For a fork, which has its source's task keys: copies what was observed before the cut. */
  inherit(source: Ledger, cut: Cut): void {
    const entries = source.entries(EntrySchema)
    this.addCopies(
      source,
      entries.filter(({ at, place }) => !isPastCut({ by: "agent", revision: 0, at, place }, cut)),
    )
  }

  /** For a session that takes over another's plan: copies what was observed. `keys` leads from old keys to new ones. */
  takeOver(source: Ledger, keys: ReadonlyMap<string, string>): void {
    const rekey = (field: string, value: unknown) => {
      // A place in another conversation would mislead this session's forks.
      if (field === "place") return undefined
      if (field === "task") return keys.get(String(value))
      return field === "tasks" && Array.isArray(value) ? value.flatMap((key) => keys.get(key) ?? []) : value
    }
    const entries = source.entries(EntrySchema).filter(({ task }) => task === undefined || keys.has(String(task)))
    this.addCopies(source, JSON.parse(JSON.stringify(entries), rekey))
  }

  /** A second call copies only what is new. */
  private addCopies(source: Ledger, entries: readonly Entry[]): void {
    const known = new Set(this.entries(EntrySchema).map((entry) => JSON.stringify(entry)))
    const copies = entries
      .map((entry) => Object.fromEntries(Object.entries(entry).filter(([field]) => !SPENDING.includes(field))))
      .map((entry) => v.parse(EntrySchema, { from: source.sessionID, ...entry }))
      .filter((copy) => !known.has(JSON.stringify(copy)))
    if (copies.length > 0) this.add(...copies)
  }
}
