// Which of a file's tasks the items of a model's list mean. A box is ticked for an id or for the very words, never for
// a likeness: "the users table" is much like "the orders table".
import { groupBy } from "../../common/group-by.ts"
import type { Draft } from "../input/draft.ts"
import { unescapeText } from "../markdown/inline.ts"
import { splitID } from "../markdown/labels.ts"
import { isRewording, isSameWork, summaryKey } from "../model/same-work.ts"
import { byID, type Task } from "../model/task.ts"

/** Past this many, the items are other work, and comparing each with each would take long. */
const MOST_COMPARED = 100

export interface Listed {
  /** The id that each item means. */
  found: Map<Draft, string>
  /** The items that may mean one of these tasks, or be new. */
  unsure: Map<Draft, Task[]>
}

export function findListed(list: readonly Draft[], tasks: readonly Task[]): Listed {
  const unlisted = byID(tasks)
  const found = new Map<Draft, string>()
  const rest = () => list.filter((draft) => !found.has(draft))
  const take = (draft: Draft | undefined, id: string) => draft && unlisted.delete(id) && found.set(draft, id)
  // Models reuse ids, so the words must not say otherwise. The id may stand in front of them.
  const takeByID = (agrees: (summary: string, other: string) => boolean) => {
    for (const draft of rest()) {
      const { summary } = draft.fields
      const leading = splitID(summary ?? "")
      const names = (id = "", words?: string | null) => {
        const task = unlisted.get(id)
        return task && (!words || agrees(task.summary, words)) && take(draft, id)
      }
      if (!names(draft.id, summary)) names(leading?.id, leading?.rest)
    }
  }

  takeByID((summary, other) => wording(summary) === wording(other))
  const lines = groupBy(unlisted.values(), ({ summary }) => wording(summary))
  for (const [words, drafts] of groupBy(rest(), ({ fields }) => wording(fields.summary ?? ""))) {
    const equal = lines.get(words) ?? []
    // Equal lines are told apart by their order, which takes all of them.
    if (drafts.length >= equal.length) for (const [index, { id }] of equal.entries()) take(drafts[index], id)
  }
  takeByID(isRewording)

  const unsure = new Map<Draft, Task[]>()
  for (const draft of rest().slice(0, MOST_COMPARED)) {
    const alike = [...unlisted.values()].filter(
      ({ summary, group }) => !group && isSameWork(summary, draft.fields.summary ?? ""),
    )
    if (alike.length > 0) unsure.set(draft, alike)
  }
  return { found, unsure }
}

/** Without what models leave out when they copy a line: its markup, labels such as `[US1]`, and its full stop. */
function wording(summary: string): string {
  return summaryKey(unescapeText(summary).replace(/^(?:\[(?:P|US\d+)\] )+|`|\.$/g, ""))
}
