// An undo or a redo turns the boxes that its changes had ticked. With snapshots on, the host has done that already.
import { Refusal } from "../../common/errors.ts"
import { type Change, replay, type Write } from "../history/history.ts"
import { writeBack } from "./write-back.ts"

/** A box that someone has changed since is left alone, and so is a file that cannot be read. */
export async function turnBoxes(changes: readonly Change[], { reverts, restores }: Write): Promise<void> {
  const revisions = new Set(reverts ?? restores)
  const turned = changes.filter(({ revision, boxes }) => boxes && revisions.has(revision))
  const linking = ({ revision }: Change) => changes.findLast((change) => change.file && change.revision < revision)
  for (const link of new Set(turned.map((change) => linking(change)?.file))) {
    const own = turned.filter((change) => linking(change)?.file === link)
    const boxes = own.flatMap((change) => change.boxes ?? [])
    const marks = [...new Map(boxes.map((box) => [box.id, box])).values()].map(({ id, status: last }) => {
      const first = boxes.find((box) => box.id === id)?.was ?? last
      return reverts ? { id, was: last, status: first } : { id, was: first, status: last }
    })
    const known = replay(changes.filter(({ revision }) => revision <= (own.at(-1)?.revision ?? 0)))
    try {
      if (link) await writeBack(link, { known, marks, added: [] })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }
}
