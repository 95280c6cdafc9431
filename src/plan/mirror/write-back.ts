// Carries a change of the plan into its file.
import { setTimeout as delay } from "node:timers/promises"
import { Refusal } from "../../common/errors.ts"
import { clip } from "../../common/words.ts"
import type { Box, FileLink } from "../history/history.ts"
import { readDocument } from "../markdown/document.ts"
import { ownIDs } from "../markdown/reading.ts"
import { type Splice, Splicer, spliced } from "../markdown/splices.ts"
import { withoutGroups } from "../model/groups.ts"
import { byID, type Status, type Task } from "../model/task.ts"
import { childrenByParent } from "../model/tree.ts"
import { type FileState, readMirror, writeMirror } from "./disk.ts"
import { pairTasks } from "./pair.ts"

const MOST_TRIES = 50

/** What to write. Ids are those of `known`, the plan's tasks that have a line. */
export interface FileChange {
  known: readonly Task[]
  /** With `was`, a box that no longer has that status is left alone. */
  marks: readonly { id: string; status: Status; was?: Status }[]
  added: readonly Task[]
}

/** Refuses what only an edit of the file can do. */
export function fileChange({ path }: FileLink, before: readonly Task[], after: readonly Task[]): FileChange {
  const [old, now] = [byID(before), byID(after)]
  const places = (tasks: readonly Task[]) => childrenByParent(tasks.filter(({ id }) => old.has(id) && now.has(id)))
  const [oldPlaces, newPlaces] = [places(before), places(after)]
  const refuse = (id: string, verb: string) =>
    new Refusal(`${clip(id, 40)} is a line of ${path}. To ${verb} it, edit the file.`)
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

/**
 * Writes the change onto whatever the file holds by then, and reads it again to see that the marks stand. `allow` is
 * shown the text before and after, and may throw.
 */
export async function writeBack(
  link: FileLink,
  change: FileChange,
  last: FileState | undefined,
  allow: (before: string, after: string) => void = () => {},
): Promise<{ boxes: Box[]; state: FileState }> {
  const boxes = new Map<string, Box>()
  let state = last
  let { added } = change
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    state = await readMirror(link, state)
    const planned = planSplices(state, { ...change, added })
    if (planned.splices.length === 0) return { boxes: [...boxes.values()], state }
    const text = spliced(state.document.text, planned.splices)
    if (added.length > 0) await requireLines(link, state, text, added.length)
    allow(state.document.text, text)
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
  const splicer = new Splicer(document)
  const ticks = marks.flatMap(({ id, status, was }) => {
    const tick = splicer.mark(inFile.get(id) ?? "", status)
    return tick && (was ?? tick.was) === tick.was ? { ...tick, id } : []
  })
  const isNew = byID(added)
  // Lines that go to the same place must follow those that go below a deeper parent there.
  const depth = (id: string | null) => known.findIndex((task) => task.id === id)
  const lines = [...childrenByParent(added)]
    .filter(([parent]) => parent === null || !isNew.has(parent))
    .sort(([a], [b]) => depth(b) - depth(a))
    .map(([parent, tasks]) => splicer.add(inFile.get(parent ?? "") ?? null, tasks, added))
  return { splices: [...ticks, ...lines], boxes: ticks.map(({ id, was, status }) => ({ id, was, status })) }
}

/** An odd layout, such as a comment that is never closed, could swallow the new lines. */
async function requireLines({ path }: FileLink, { document }: FileState, text: string, added: number): Promise<void> {
  const { tasks } = await readDocument(text, path)
  if (withoutGroups(tasks).length === withoutGroups(document.tasks).length + added) return
  throw new Refusal(`There is no sure place for a new line in ${path}. To add the task, edit the file.`)
}
