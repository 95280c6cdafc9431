// Marks: how a file spells a status, such as the `x` of `[x]`, `☑`, or the word in `[in_progress]`.
import { statusFor } from "../input/synonyms.ts"
import type { Status } from "../model/task.ts"

export interface Mark {
  style: keyof typeof SPELLINGS
  /** As written, without brackets. */
  text: string
  status: Status
  /** Kiro marks an optional task with a star behind its box. */
  suffix?: string
  /** We do not know what it means, and take it for an open box. */
  isUnknown?: boolean
}

/** What each style can say in any file. A box says more only in a file whose author uses such a mark. */
const SPELLINGS = {
  box: { pending: " ", done: "x" },
  symbol: { pending: "☐", done: "☑" },
  word: {
    pending: "pending",
    in_progress: "in_progress",
    blocked: "blocked",
    done: "completed",
    cancelled: "cancelled",
  },
  cursor: { pending: "pending", in_progress: "in_progress", done: "completed", cancelled: "cancelled" },
} satisfies Record<string, Partial<Record<Status, string>> & { pending: string }>

/** Fewer words than a model may send: in a list, `[new]` and `[error]` are labels. */
const WORDS = "pending|todo|in[ _-]progress|blocked|done|completed?|cancell?ed|skipped"
const BOX = new RegExp(
  String.raw`(?:\[(?<gap>\s{0,3})(?<inner>${WORDS}|[^\s\]]{0,2})\s{0,3}\](?![(:])(?:\\?(?<suffix>\*)(?=\s))?|(?<symbol>[☐□⬜☑☒✅✓✔]\ufe0f?))\s*`,
  "iu",
)

/** One sign, but not a footnote's number or spec-kit's `[P]`. */
const ANY_MARK = /^[^\dP]\ufe0f?$/u

/** The first box in a text: its mark, where that mark starts, and where the box starts and ends. */
export function findBox(text: string): { mark: Mark; markAt: number; start: number; end: number } | undefined {
  const match = BOX.exec(text)
  if (!match) return undefined
  const { gap = "", inner = "", suffix, symbol } = match.groups ?? {}
  const range = { start: match.index, end: match.index + match[0].length }
  if (symbol) {
    const status = /[☐□⬜]/u.test(symbol) ? "pending" : "done"
    return { mark: { style: "symbol", text: symbol, status }, markAt: match.index, ...range }
  }
  const known = statusFor(inner)
  if (!known && !ANY_MARK.test(inner)) return undefined
  const mark: Mark = {
    style: /^[a-z].{2}/i.test(inner) ? "word" : "box",
    text: inner || gap.slice(0, 1),
    status: known ?? "pending",
    suffix,
    isUnknown: !known,
  }
  return { mark, markAt: match.index + 1 + (inner ? gap.length : 0), ...range }
}

/** The mark for a status, spelled as among the `used` ones. It is that of `pending` if the file cannot say the status. */
export function markFor(status: Status, style: Mark["style"], used: readonly Mark[]): Mark {
  const standard: Partial<Record<Status, string>> = SPELLINGS[style]
  const isUsual = style === "box" && status === "pending"
  const own = isUsual
    ? undefined
    : used.find((mark) => mark.style === style && mark.status === status && !mark.isUnknown)
  const text = own?.text ?? standard[status]
  return text === undefined ? markFor("pending", style, used) : { style, text, status }
}
