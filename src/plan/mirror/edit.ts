// An edit of a plan that mirrors a file, in terms that the file can take.
import { Refusal } from "../../common/errors.ts"
import { clip } from "../../common/words.ts"
import type { Draft } from "../input/draft.ts"
import type { Edit } from "../input/read-edit.ts"
import { splitID } from "../markdown/labels.ts"
import { withoutGroups } from "../model/groups.ts"
import { isSameWork } from "../model/same-work.ts"
import { byID, idsBySummary, type Task } from "../model/task.ts"

/** A full list becomes an update that sets statuses and adds tasks. `seen` is the plan as the agent knows it. */
export function editForFile(edit: Edit, path: string, tasks: readonly Task[], seen: readonly Task[]): Edit {
  const [removed] = edit.remove
  if (removed) throw new Refusal(`${clip(removed, 40)} is a line of ${path}. To remove it, edit the file.`)
  const update = [...(edit.list ? listAsUpdate(edit.list, edit, tasks, seen) : []), ...edit.update]

  const [now, earlier] = [byID(tasks), byID(seen)]
  for (const id of [...edit.update.map((draft) => draft.id ?? ""), ...edit.done.flatMap((ids) => ids.split(/, */))]) {
    const [meant, holder] = [earlier.get(id), now.get(id)]
    if (meant && holder && !isSameWork(meant.summary, holder.summary)) {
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
  const found = findListed(list, tasks)
  const [known, earlier] = [byID(tasks), byID(seen)]
  if (found.size < withoutGroups(tasks).length) repairs.add("kept the file's other tasks")
  const drafts = new Map<Draft | undefined, Draft>()
  for (const draft of list) {
    const id = found.get(draft)
    const { status, note } = draft.fields
    if (id) {
      // A status that the list only repeats must not take back a tick that the agent has not seen yet.
      const isNews = status && status !== earlier.get(id)?.status
      drafts.set(draft, { id, fields: isNews ? { status, ...(status === "blocked" && note && { note }) } : {} })
    } else {
      const free = known.has(draft.id ?? "") && draft.fields.summary ? undefined : draft.id
      drafts.set(draft, { ...draft, id: free, isAddition: true, within: drafts.get(draft.within) })
    }
  }
  return [...drafts.values()]
}

/** Models copy a file's lines loosely: with or without the id in front, or in fewer words. */
function findListed(list: readonly Draft[], tasks: readonly Task[]): Map<Draft, string> {
  const unlisted = byID(tasks)
  const found = new Map<Draft, string>()
  const ifSame = (id = "", summary?: string) => {
    const task = unlisted.get(id)
    return task && (!summary || isSameWork(task.summary, summary)) ? id : undefined
  }
  const pass = (find: (summary: string, draft: Draft) => string | undefined) => {
    for (const draft of list) {
      const id = found.has(draft) ? undefined : find(draft.fields.summary ?? "", draft)
      if (id && unlisted.delete(id)) found.set(draft, id)
    }
  }
  pass((summary, { id }) => ifSame(id, summary) ?? ifSame(splitID(summary)?.id, splitID(summary)?.rest))
  pass(idsBySummary([...unlisted.values()]))
  pass((summary) => {
    const alike = [...unlisted.values()].filter((task) => isSameWork(task.summary, summary))
    return alike.length === 1 ? alike[0]?.id : undefined
  })
  return found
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
