// Which of a file's list items have a box, and what its mark means in that file.
import type { Status } from "../model/task.ts"
import type { OutlineEntry } from "./entries.ts"
import { findBox } from "./marks.ts"
import type { ReadingWarning } from "./warnings.ts"

/** Kiro writes the first of these lines in the user's language, as in `_需求: 1.2_`. */
const KIRO_LINE = /^(?:_(?:Requirements: |\p{L}{1,20} ?[:：] ?\d).*_$|\*\*Validates:)/u
const KIRO_MARKS = new Map<string, Status>([
  ["-", "in_progress"],
  ["~", "pending"],
])
/** Such as `[WIP]`, but not a link. */
const LABEL = /^[*_]{0,2}\[[^[\]]{1,20}\](?![([])/

/** In a file, any one sign in brackets is a box. Kiro's plans, known by their lines and stars, have marks of their own. */
export function readMarks(entries: readonly OutlineEntry[]): void {
  const isKiro = entries.some(({ mark, text }) => (mark ? mark.suffix : KIRO_LINE.test(text)))
  for (const entry of entries) {
    const box = entry.mark || entry.level ? undefined : findBox(entry.text)
    if (box?.start === 0 && entry.text[box.end - 1] === " ")
      Object.assign(entry, { mark: box.mark, text: entry.text.slice(box.end) })
    const { mark } = entry
    if (mark && isKiro) mark.status = KIRO_MARKS.get(mark.text) ?? mark.status
  }
}

/** Beside real boxes, a `✅` that stands among none of them decorates a remark. */
export function boxesAmong(entries: readonly OutlineEntry[]): Set<OutlineEntry> {
  const marked = entries.filter(({ mark }) => mark)
  const isTick = ({ mark }: OutlineEntry) => /[✅✓✔]/u.test(mark?.style === "symbol" ? mark.text : "")
  const parents = new Set(marked.filter((entry) => !isTick(entry)).map(({ parent }) => parent))
  return new Set(parents.size ? marked.filter(({ parent }) => parents.has(parent)) : marked)
}

/** Names the unknown marks, and the items that have a word in brackets where their neighbours have a box. */
export function markWarnings(entries: readonly OutlineEntry[], read: ReadonlySet<OutlineEntry>): ReadingWarning[] {
  const parents = new Set([...read].filter(({ mark }) => mark).map(({ parent }) => parent))
  return entries.flatMap((entry): ReadingWarning | [] => {
    const { line, level, mark, text, parent } = entry
    if (read.has(entry)) return mark?.isUnknown ? { kind: "mark", line, mark: mark.text } : []
    return !level && parents.has(parent) && LABEL.test(text) ? { kind: "box", line } : []
  })
}
