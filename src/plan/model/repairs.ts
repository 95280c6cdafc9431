import { some } from "../../common/words.ts"

/** What was changed on the way in, so that no input is changed silently. */
export class Repairs {
  /** Repairs that changed or dropped something. */
  readonly changes = new Set<string>()
  /** A sentence for each item that was not taken at all. They are news to the model, and no part of `toString`. */
  readonly leftOut: string[] = []
  /** Other words for the same thing. */
  private readonly readings = new Set<string>()

  /** `expected` are synonyms that this input is meant to use. */
  constructor(private readonly expected: readonly string[] = []) {}

  add(repair: string): void {
    this.changes.add(repair)
  }

  read(sent: string, as: string): void {
    if (sent !== as && !this.expected.includes(sent)) this.readings.add(`${sent} as ${as}`)
  }

  /** One sentence, or nothing if there were no repairs. */
  toString(): string {
    const readings = this.readings.size ? [`read ${some([...this.readings], 4)}`] : []
    const all = [...this.changes, ...readings]
    return all.length ? `Repaired: ${some(all, 8, "; ")}.` : ""
  }
}
