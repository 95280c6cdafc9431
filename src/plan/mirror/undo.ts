// An undo or a redo turns the boxes that its changes had ticked. With snapshots on, the host has done that already.
import { Refusal } from "../../common/errors.ts"
import { groupBy } from "../../common/group-by.ts"
import { type Change, replay, type Write } from "../history/history.ts"
import { taskKeys } from "../history/identity.ts"
import { byID, type Task } from "../model/task.ts"
import { opensFile } from "./link.ts"
import { writeBack } from "./write-back.ts"

/** A box that someone has changed since is left alone, and so is a file that cannot be read. */
export async function turnBoxes(changes: readonly Change[], { reverts, restores }: Write): Promise<void> {
  const revisions = new Set(reverts ?? restores)
  const turned = changes.filter(({ revision, boxes }) => boxes && revisions.has(revision))
  const opening = ({ revision }: Change) =>
    changes.findLast((change) => opensFile(change) && change.revision < revision)
  for (const [opened, own] of groupBy(turned, opening)) {
    // The file may have been renamed since, and its lines reworded.
    const next = changes.findIndex((change) => opensFile(change) && change.revision > (opened?.revision ?? 0))
    const meanwhile = next < 0 ? changes : changes.slice(0, next)
    const link = meanwhile.findLast(({ file }) => file)?.file
    const boxes = own.flatMap((change) => change.boxes ?? [])
    const marks = [...new Map(boxes.map((box) => [box.id, box])).values()].map(({ id, status: last }) => {
      const first = boxes.find((box) => box.id === id)?.was ?? last
      return reverts ? { id, was: last, status: first } : { id, was: first, status: last }
    })
    const known = inLatestWords(
      changes.filter(({ revision }) => revision <= (own.at(-1)?.revision ?? 0)),
      meanwhile,
    )
    try {
      if (link) await writeBack(link, { known, marks, added: [] })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }
}

/** The tasks that `earlier` lead to, each in the words that it has after `later`. */
function inLatestWords(earlier: readonly Change[], later: readonly Change[]): Task[] {
  const now = byID(replay(later))
  return replay(earlier).map((task) => {
    const latest = taskKeys(later).get(task.id) === taskKeys(earlier).get(task.id) ? now.get(task.id) : undefined
    return { ...task, summary: latest?.summary ?? task.summary }
  })
}
