// An edit of a plan that mirrors a file, in terms that the file can take.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import type { Draft } from "../input/draft.ts"
import type { Edit } from "../input/read-edit.ts"
import { withoutGroups } from "../model/groups.ts"
import { isRewording, summaryKey } from "../model/same-work.ts"
import { byID, bySummary, idsBySummary, isOpen, shownID, splitIDs, type Task } from "../model/task.ts"
import type { Plan } from "../plan.ts"
import { isMissing } from "./disk.ts"
import { openingChange } from "./link.ts"
import { findListed } from "./listed.ts"

/** A full list becomes an update that sets statuses and adds tasks. `seen` is the plan as the agent knows it. */
export function editForFile(edit: Edit, path: string, tasks: readonly Task[], seen: readonly Task[]): Edit {
  const [removed] = edit.remove
  if (removed) throw new Refusal(`${shownID(removed)} is a line of ${path}. To remove it, edit the file.`)
  requireOneLine(edit, path, tasks)
  const update = [...(edit.list ? listAsUpdate(edit.list, edit, tasks, seen) : []), ...edit.update]

  const [now, earlier] = [byID(tasks), byID(seen)]
  for (const id of [...edit.update.map((draft) => draft.id ?? ""), ...edit.done.flatMap(splitIDs)]) {
    const [meant, holder] = [earlier.get(id), now.get(id)]
    if (meant && holder && !isRewording(meant.summary, holder.summary)) {
      throw new Refusal(`${path} has just changed, and ${id} is other work in it. Read the plan with {}.`)
    }
  }
  return { ...edit, list: undefined, update }
}

function listAsUpdate(
  list: readonly Draft[],
  { repairs }: Edit,
  tasks: readonly Task[],
  seen: readonly Task[],
): Draft[] {
  const { found, unsure } = findListed(list, tasks)
  const [known, earlier] = [byID(tasks), byID(seen)]
  if (found.size < withoutGroups(tasks).length) repairs.add("kept the file's other tasks")
  const drafts = new Map<Draft | undefined, Draft>()
  for (const draft of list) {
    const [id, alike] = [found.get(draft), unsure.get(draft)]
    const { status, note } = draft.fields
    if (id) {
      // A status that the list only repeats must not take back a tick that the agent has not seen yet.
      const isNews = status && status !== earlier.get(id)?.status
      drafts.set(draft, { id, fields: isNews ? { status, ...(status === "blocked" && note && { note }) } : {} })
    } else if (alike) {
      repairs.leftOut.push(unsureText(draft, alike))
    } else {
      const free = known.has(draft.id ?? "") && draft.fields.summary ? undefined : draft.id
      drafts.set(draft, { ...draft, id: free, isAddition: true, within: drafts.get(draft.within) })
    }
  }
  return [...drafts.values()]
}

function unsureText({ fields }: Draft, alike: readonly Task[]): string {
  const names = alike.map(({ id, summary }) => `${shownID(id)} ${quote(summary)}`)
  return `Left out ${quote(fields.summary)}, which may be ${some(names, 3)}: start it with the id, or list both to add it.`
}

/** A finished plan whose file is gone, or was moved away as if to an archive, gives way to a list of other work. */
export function givesWay({ file, tasks, changes }: Plan, { list }: Edit): boolean {
  if (!file || !list || tasks.some(isOpen)) return false
  const isGone = isMissing(file) || openingChange(changes)?.file?.path !== file.path
  return isGone && findListed(list, tasks).found.size < list.length
}

/** Of equal lines, words alone would pick the first. */
function requireOneLine({ update, flat }: Edit, path: string, tasks: readonly Task[]): void {
  const named = update.filter(({ id, fields }) => (flat || !id) && fields.summary && fields.status)
  const lines = bySummary(named.length > 0 ? tasks : [])
  for (const { fields } of named) {
    const ids = (lines.get(summaryKey(fields.summary ?? "")) ?? []).map(({ id }) => id)
    if (ids.length > 1) throw new Refusal(`${path} has ${quote(fields.summary)} as ${some(ids, 8)}. Give the id alone.`)
  }
}

/** Gives each new task that has no id the next one in its author's numbering, such as T005 or 2.3. */
export function numberAdditions(edit: Edit, tasks: readonly Task[], used: Iterable<string>): Edit {
  const taken = new Set([...used, ...[...(edit.list ?? []), ...edit.update].flatMap(({ id }) => id ?? [])])
  const isKnown = idsBySummary(tasks)
  const copies = new Map<Draft | undefined, Draft>()
  const numbered = (draft: Draft): Draft => {
    const within = copies.get(draft.within)
    const isNew = !draft.id && !isKnown(draft.fields.summary ?? "")
    const id = isNew ? nextID(tasks, within?.id ?? draft.fields.parent_id ?? null, taken) : draft.id
    if (id) taken.add(id)
    const copy = { ...draft, id, within }
    copies.set(draft, copy)
    return copy
  }
  return { ...edit, list: edit.list?.map(numbered), update: edit.update.map(numbered) }
}

function nextID(tasks: readonly Task[], parent: string | null, taken: ReadonlySet<string>): string | undefined {
  const last = tasks.findLast(({ parent_id }) => parent_id === parent)
  if (last?.group) return nextID(tasks, last.id, taken)
  const model = last?.id ?? (/^\d/.test(parent ?? "") ? `${parent}.0` : (parent ?? ""))
  const [, stem, digits = ""] = /^(\D*(?=\d{3})|(?:\w+\.)*)(\d{1,6})$/.exec(model) ?? []
  if (stem === undefined) return undefined
  for (let number = Number(digits) + 1; ; number++) {
    const id = stem + String(number).padStart(digits.length, "0")
    if (!taken.has(id)) return id
  }
}
