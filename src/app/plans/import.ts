// Importing: a Markdown checklist's tasks are copied into a plan, and the file is not looked at again.
import { createReadStream } from "node:fs"
import { decodeText } from "../../common/encoding.ts"
import { fileError, Refusal } from "../../common/errors.ts"
import { applyEdit } from "../../plan/edit/apply.ts"
import { type Import, mergeImport } from "../../plan/edit/merge.ts"
import { usedIDs } from "../../plan/history/identity.ts"
import { readEdit } from "../../plan/input/read-edit.ts"
import { readDocument } from "../../plan/markdown/document.ts"
import { ownIDs } from "../../plan/markdown/reading.ts"
import { requireChecklist } from "../../plan/markdown/unread.ts"
import { warningText } from "../../plan/markdown/warnings.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Edited, PlanStore } from "./store.ts"

const LARGEST_MB = 8

/** `bytes` stand in for the file's, such as those of standard input. */
export async function readChecklist(
  file: string,
  bytes?: AsyncIterable<Uint8Array>,
): Promise<Import & { warning?: string }> {
  const chunks: Uint8Array[] = []
  let room = LARGEST_MB * 2 ** 20
  try {
    for await (const chunk of bytes ?? createReadStream(file)) {
      room -= chunk.length
      if (room < 0) break
      chunks.push(chunk)
    }
  } catch (error) {
    throw new Refusal(fileError(`read ${file}`, error).message)
  }
  if (room < 0) throw new Refusal(`${file} is over ${LARGEST_MB} MB. Import a file with just the checklist.`)
  const document = readDocument(decodeText(Buffer.concat(chunks), file), file)
  const { tasks } = document
  requireChecklist(file, document)
  return { tasks, ownIDs: [...ownIDs(document)], warning: warningText(file, document.warnings) }
}

export function importTasks(store: PlanStore, imported: Import): Promise<Edited> {
  return store.edit(({ tasks, changes, file }) => {
    if (file) throw new Refusal(`This plan is kept in ${file.path}. Copy the lines into that file instead.`)
    return { write: { by: "person", tasks: withTasks(tasks, mergeImport(tasks, imported, usedIDs(changes)).update) } }
  })
}

/** As an `update` would, within the limits, but with the fields that input cannot set. */
export function withTasks(plan: readonly Task[], tasks: readonly Task[]): Task[] {
  return applyEdit(plan, { ...readEdit({}), update: tasks.map(({ id, ...fields }) => ({ id, fields })) }).tasks
}
