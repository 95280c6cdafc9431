// What an item says besides its summary: its author's id, and the comment of our export.
import { unescape as decode } from "node:querystring"
import { priorityFor } from "../input/synonyms.ts"
import type { Task } from "../model/task.ts"

export const ID = String.raw`T\d{1,6}[a-z]?(?:\.\d{1,4})*|[A-Z]{1,6}-?\d{2,6}[a-z]?|\d{1,4}(?:\.\d{1,4})*[a-z]?`
/** Behind an id, spec-kit's `[P]` says that the task may run beside others. */
const LEADING_ID = new RegExp(
  String.raw`^(?<word>Task )?\[?(?<id>${ID})(?<end>\]?(?:[.:)](?= )|[、：]| [-–—](?= )|(?= )|(?<=\]))) ?(?:\[P\] )?(?=\S)`,
)
const COMMENT = / ?(?<!\\)<!-- ((?:(?:id|after|priority): [^;<>]+|group|parallel)(?:; [^;<>]+)*) -->$/

/** A bare number is no id, since a summary may well start with one: "3 retries". */
export function splitID(summary: string): { id: string; rest: string } | undefined {
  const match = LEADING_ID.exec(summary)
  const { word, id = "", end } = match?.groups ?? {}
  if (!match || (/^\d+[a-z]?$/.test(id) && !word && !end)) return undefined
  return { id, rest: summary.slice(match[0].length) }
}

export function isMarkedParallel(text: string): boolean {
  return /(?:^|[\s*])\[P\](?:$|[\s*:])/.test(text)
}

export type Commented = Partial<Pick<Task, "id" | "depends_on" | "priority" | "group" | "parallel">>

/** Such as ` <!-- id: T2; after: T1; priority: high -->`. It shows nowhere once the Markdown is rendered. */
export function commentText({ id, depends_on, priority, group, parallel }: Commented): string {
  const encode = (name: string) =>
    name.replace(/[%;,<>`\s\p{Cc}]|-(?=-)/gu, (sign) => encodeURIComponent(sign).replace("-", "%2D"))
  const parts = [
    id && `id: ${encode(id)}`,
    depends_on?.length && `after: ${depends_on.map(encode).join(", ")}`,
    priority && `priority: ${priority}`,
    group && "group",
    parallel && "parallel",
  ].filter(Boolean)
  return parts.length > 0 ? ` <!-- ${parts.join("; ")} -->` : ""
}

export function splitComment(text: string): { rest: string; fields: Commented } {
  const match = COMMENT.exec(text)
  if (!match?.[1]) return { rest: text, fields: {} }
  const values = new Map(
    match[1].split("; ").map((part) => [part.split(": ", 1)[0], part.slice(part.indexOf(" ") + 1)]),
  )
  const fields: Commented = {
    id: decode(values.get("id") ?? "") || undefined,
    depends_on: values
      .get("after")
      ?.split(/, ?/)
      .map((id) => decode(id)),
    priority: priorityFor(values.get("priority") ?? ""),
    group: values.has("group") || undefined,
    parallel: values.has("parallel") || undefined,
  }
  return { rest: text.slice(0, match.index), fields }
}
