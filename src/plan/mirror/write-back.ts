// Carries a change of the plan into its file.

import { setTimeout as delay } from "node:timers/promises"
import { Refusal } from "../../common/errors.ts"
import type { AuthoredWrite, Box, FileLink } from "../history/history.ts"
import { type PlanDocument, readDocument } from "../markdown/document.ts"
import { ownIDs } from "../markdown/reading.ts"
import { type Splice, Splicer, spliced } from "../markdown/splices.ts"
import { withoutGroups } from "../model/groups.ts"
import { summaryKey } from "../model/same-work.ts"
import { byID, type Status, shownID, type Task } from "../model/task.ts"
import { childrenByParent } from "../model/tree.ts"
import type { Plan } from "../plan.ts"
import { type FileState, isMissing, readMirror, untilSaved, writeMirror } from "./disk.ts"
import { pairTasks } from "./pair.ts"

const MOST_TRIES = 50

/** What to write. Ids are those of `known`, the plan's tasks that have a line. */
export interface FileChange {
  known: readonly Task[]
  /** With `was`, a box that no longer has that status is left alone. */
  marks: readonly { id: string; status: Status; was?: Status }[]
  added: readonly Task[]
}

/** A change that alters the file, with the file's text before and after it. */
export interface MirrorEdit {
  write: Extract<AuthoredWrite, { file?: null; takesOver?: never }>
  link: FileLink
  change: FileChange
  before: string
  after: string
}

/** What saving `write` would do to the plan's file. Undefined if nothing. */
export function mirrorEditFor({ file, tasks }: Plan, write: AuthoredWrite): MirrorEdit | undefined {
  if (!file || write.file !== undefined || write.takesOver || write.tasks.length === 0) return undefined
  const change = fileChange(file, tasks, write.tasks)
  const earlier = byID(tasks)
  const ticks = change.marks.filter(({ id, status }) => [status, earlier.get(id)?.status].includes("done"))
  // While the file cannot be read, a status that we can keep ourselves may still change.
  if (change.added.length === 0 && (file.unreadable ? ticks : change.marks).length === 0) return undefined
  if (isMissing(file)) {
    const wayOut = 'Bring it back, open its new path, or let go of it with an empty list, {"tasks": []}.'
    throw new Refusal(`${file.path} does not exist any more. ${wayOut}`)
  }
  const state = readMirror(file)
  const { splices } = planSplices(state, change)
  if (splices.length === 0) return undefined
  return { write, link: file, change, before: state.document.text, after: spliced(state.document.text, splices) }
}

/** Refuses what only an edit of the file can do. */
function fileChange({ path }: FileLink, before: readonly Task[], after: readonly Task[]): FileChange {
  const [old, now] = [byID(before), byID(after)]
  const places = (tasks: readonly Task[]) => childrenByParent(tasks.filter(({ id }) => old.has(id) && now.has(id)))
  const [oldPlaces, newPlaces] = [places(before), places(after)]
  const refuse = (id: string, verb: string) =>
    new Refusal(`${shownID(id)} is a line of ${path}. To ${verb} it, edit the file.`)
  for (const { id, summary } of before) {
    if (!now.has(id)) throw refuse(id, "remove")
    if (now.get(id)?.summary !== summary) throw refuse(id, "rename")
  }
  for (const [parent, children] of newPlaces) {
    const moved = children.find(({ id }, index) => oldPlaces.get(parent)?.[index]?.id !== id)
    if (moved) throw refuse(moved.id, "move")
  }
  const marks = withoutGroups(after).filter(({ id, status }) => old.has(id) && old.get(id)?.status !== status)
  return { known: before, marks, added: after.filter(({ id }) => !old.has(id)) }
}

/** Writes the change onto whatever the file holds by then, and reads it again to see that the marks stand. */
export async function writeBack(link: FileLink, change: FileChange): Promise<{ boxes: Box[]; document: PlanDocument }> {
  const boxes = new Map<string, Box>()
  let { added } = change
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    await untilSaved(link)
    const state = readMirror(link)
    const planned = planSplices(state, { ...change, added })
    if (planned.splices.length === 0) return { boxes: [...boxes.values()], document: state.document }
    if (added.length > 0) requireLines(link, state, spliced(state.document.text, planned.splices), added.length)
    if (await writeMirror(link, state, planned.splices)) {
      added = []
      for (const box of planned.boxes) boxes.set(box.id, box)
    } else await delay(1 + Math.random() * 10)
  }
  throw new Error(`Cannot write ${link.path}: another program keeps saving it. Let that finish and try again.`)
}

function planSplices(
  { document }: FileState,
  { known, marks, added }: FileChange,
): { splices: Splice[]; boxes: Box[] } {
  const pairs = pairTasks(document.tasks, known, ownIDs(document))
  const inFile = new Map([...pairs].map(([id, ours]) => [ours.id, id]))
  const [lines, ours] = [byID(document.tasks), byID(known)]
  // A line that has been reworded since may be other work.
  const isSame = (id: string) =>
    summaryKey(lines.get(inFile.get(id) ?? "")?.summary ?? "") === summaryKey(ours.get(id)?.summary ?? "")
  const splicer = new Splicer(document)
  const ticks = marks.flatMap(({ id, status, was }) => {
    const tick = isSame(id) && splicer.mark(inFile.get(id) ?? "", status)
    return tick && (was ?? tick.was) === tick.was ? { ...tick, id } : []
  })
  const isNew = byID(added)
  // Lines that go to the same place must follow those that go below a deeper parent there.
  const depth = (id: string | null) => known.findIndex((task) => task.id === id)
  const additions = [...childrenByParent(added)]
    .filter(([parent]) => parent === null || !isNew.has(parent))
    .sort(([a], [b]) => depth(b) - depth(a))
    .map(([parent, tasks]) => splicer.add(inFile.get(parent ?? "") ?? null, tasks, added))
  return { splices: [...ticks, ...additions], boxes: ticks.map(({ id, was, status }) => ({ id, was, status })) }
}

/** An odd layout, such as a comment that is never closed, could swallow the new lines. */
function requireLines({ path }: FileLink, { document }: FileState, text: string, added: number): void {
  const { tasks } = readDocument(text, path)
  if (withoutGroups(tasks).length === withoutGroups(document.tasks).length + added) return
  throw new Refusal(`There is no sure place for a new line in ${path}. To add the task, edit the file.`)
}
