// The dependencies that a task's words state, as in "(depends on T001, T003-T005)" or "after T003".
import type { Task } from "../model/task.ts"
import { ID } from "./labels.ts"
import type { Spot } from "./reading.ts"
import type { ReadingWarning } from "./warnings.ts"

const KEYWORD =
  /(?:(?<![a-z])(?:depends? on|blocked by|depende de|dépend de|abhängig von|(?<loose>after|depends|dependenc(?:y|ies))(?![a-z]))|(?<!\p{L})зависит от|依赖于?|依存)(?<gap>[*_:： ]*)/giu
/** Right before the keyword, or one word before it. */
const DENIAL =
  /(?:(?:(?<!\p{L})(?:not|cannot|no|never|nor|without|não|nicht|не)|n['’]t)[*_]* (?:\p{L}+ )?|[不无没]有?再?)$/iu
/** The clause ends with its sentence, or where it turns to what the task does not wait for. */
const CLAUSE_END = /[);）。；—]|\.(?!\d)|\b(?:none|nothing|not|but|before|blocks|unblocks|parallel)\b/i
const RANGE = new RegExp(String.raw`(?<![A-Za-z\d])(${ID})(?: ?[–-] ?(${ID}))?(?![A-Za-z\d])`, "g")
const LEADING_LIST = new RegExp(String.raw`^(?:(?:[Tt]asks?|and|${ID})(?![A-Za-z\d])|[\s,&+*_\x60[\]–-])*`)
const LONGEST_CLAUSE = 2000

export class StatedDependencies {
  private readonly places: Map<string, number>
  private readonly shapes: Set<string>

  /** `ids` are those that the file's author wrote, in order. */
  constructor(private readonly ids: readonly string[]) {
    this.places = new Map(ids.map((id, place) => [id, place]))
    this.shapes = new Set(["T", ...ids.map(shapeOf)])
  }

  /** The ids that a text names. Those that are `missing` look like the file's own, and are not among them. */
  in(text: string): { known: string[]; missing: string[] } {
    const ranges = [...text.matchAll(KEYWORD)].flatMap((keyword) => rangesAfter(keyword, text))
    const known = ranges.flatMap(([from, to]) => {
      const first = this.places.get(from)
      return first === undefined ? [] : this.ids.slice(first, Math.max(first, this.places.get(to) ?? 0) + 1)
    })
    const missing = ranges.flat().filter((id) => !this.places.has(id) && this.shapes.has(shapeOf(id)))
    return { known: [...new Set(known)], missing: [...new Set(missing)] }
  }
}

function rangesAfter({ 0: keyword, index, groups }: RegExpExecArray, text: string): [from: string, to: string][] {
  if (DENIAL.test(text.slice(Math.max(0, index - 40), index))) return []
  const start = index + keyword.length
  const [clause = ""] = text.slice(start, start + LONGEST_CLAUSE).split(CLAUSE_END, 1)
  // Words such as "after" have other uses, so the ids must follow at once, and a bare number needs a sign that it is one.
  const isLoose = groups?.loose && !/[:：]/.test(groups.gap ?? "")
  const named = isLoose ? (LEADING_LIST.exec(clause)?.[0] ?? "") : clause
  // In prose, such as "depends on 2 services", only an id with a letter is taken for one.
  const isList = !/\p{L}/u.test(clause.replace(RANGE, "").replace(/\b(?:tasks?|and)\b/gi, ""))
  const takesNumbers = /^tasks? /i.test(named) ? isList || isLoose : isList && (!isLoose || text[index - 1] === "(")
  return [...named.matchAll(RANGE)].flatMap(([, from = "", to = from]) =>
    takesNumbers || /^[A-Z]/.test(from) ? [[from, to]] : [],
  )
}

/** What is before an id's number, such as `T` or `API-`. */
function shapeOf(id: string): string {
  return /^\D*/.exec(id)?.[0] ?? ""
}

/** The dependencies of `stated` that `repairTree` has left out of `repaired`. */
export function droppedDependencies(
  stated: readonly Task[],
  repaired: readonly Task[],
  spots: ReadonlyMap<string, Spot>,
): ReadingWarning[] {
  return stated.flatMap(({ id, depends_on = [] }, index) => {
    const kept = new Set(repaired[index]?.depends_on)
    const line = spots.get(id)?.line ?? 0
    return depends_on
      .filter((dependency) => !kept.has(dependency))
      .map((dependency) => ({ kind: spots.has(dependency) ? "circular" : "missing", line, id, dependency }) as const)
  })
}
