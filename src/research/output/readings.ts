// Gives each number of an output its name. One name never stands for two things: `val loss=` and `train loss=` stay apart.
import { spelling } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import type { Measure } from "../journal/values.ts"

/** A value that should be a number and is none, such as `nan` or `1,234`, stays text. */
export type Value = Measure | string
/** For a name of the goal's that fits several numbers: their own names. */
export type Found = Value | { among: string[] }

export interface Reading {
  name: string
  value: Value
  /** What it is the number of, such as `val` or a benchmark. It joins the name where that tells two numbers apart. */
  of?: string
  /** What a goal may also call it, if that fits no other number. */
  aliases?: string[]
}

export class Readings {
  /** By name, and then by `of`, with the latest last. */
  private readonly byName = new Map<string, Map<string, Reading>>()

  add(reading: Reading): void {
    const { name, of = "" } = reading
    const group = this.byName.get(name) ?? new Map()
    group.delete(of)
    this.byName.set(name, group.set(of, reading))
  }

  /** Takes the place of all others of its name. */
  override(reading: Reading): void {
    this.byName.set(reading.name, new Map([["", reading]]))
  }

  has(name: string): boolean {
    return this.byName.has(name)
  }

  /** `wanted` are the goal's metrics. */
  *named(wanted: readonly string[]): Steps<Map<string, Found>> {
    const found = new Map<string, Found>()
    const claims = new Map(wanted.map((metric) => [spelling(metric), new Claims(metric)]))
    for (const group of this.byName.values()) {
      const readings = [...group.values()]
      for (const reading of readings) {
        const { name, of, value, aliases = [] } = reading
        const own = of && readings.length > 1 ? `${of}_${name}` : name
        // A bare `loss` that a `val loss` follows may have been no more than progress.
        const isExact = !of && reading === readings.at(-1)
        if (of || isExact) found.set(own, value)
        if (isExact) claims.get(spelling(name))?.exact.push(own)
        const fullNames = of ? endings(of).map((subject) => `${subject}_${name}`) : []
        for (const alias of [name, ...fullNames, ...aliases]) claims.get(spelling(alias))?.fitting.set(own, reading)
        for (const ending of endings(name)) claims.get(spelling(ending))?.alike.set(own, reading)
        yield
      }
    }
    for (const claim of claims.values()) claim.settle(found)
    return found
  }
}

/** The numbers that one of the goal's metrics could mean, by the names that they have been given. */
class Claims {
  readonly exact: string[] = []
  readonly fitting = new Map<string, Reading>()
  /** Their names only end as the metric's does, so they are not taken for it. */
  readonly alike = new Map<string, Reading>()

  constructor(private readonly metric: string) {}

  settle(found: Map<string, Found>): void {
    if (this.exact.length > 0) return
    const [first] = this.fitting
    // In `[app] loss=1 val_loss=2`, the program itself tells the two apart.
    const rivals = [...this.alike].filter(([, { of }]) => !first || (of || "") !== (first[1].of || ""))
    const candidates = new Map([...this.fitting, ...rivals])
    if (candidates.size > 1) {
      const among = [...candidates].map(([own, { name, of, value }]) => {
        if (!of || spelling(own) !== spelling(this.metric)) return own
        found.delete(own)
        found.set(`${of}_${name}`, value)
        return `${of}_${name}`
      })
      found.set(this.metric, { among })
    } else if (first) {
      found.delete(first[0])
      found.set(this.metric, first[1].value)
    }
  }
}

/** `a_b_c`, `b_c` and `c`. */
function endings(name: string): string[] {
  return name.split(/[_.]/).map((_, index, words) => words.slice(index).join("_"))
}

/** Any text as a name that a goal can give. */
export function asName(text: string): string {
  const words = text.replaceAll("::", ".").match(/[\p{L}\p{N}_][\p{L}\p{N}_./@%=-]*/gu) ?? []
  return words.join("_").slice(0, 80)
}
