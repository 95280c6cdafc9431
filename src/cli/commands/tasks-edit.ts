// A person's edits from the command line.

import { editAsPerson } from "../../app/person-edit.ts"
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { mergeImport } from "../../plan/edit/merge.ts"
import { diff } from "../../plan/history/diff.ts"
import { usedIDs } from "../../plan/history/identity.ts"
import { statusFor } from "../../plan/input/synonyms.ts"
import { readChecklist } from "../../plan/markdown/checklist.ts"
import { byID, STATUSES, type Task } from "../../plan/model/task.ts"
import { counts, describeDiff } from "../../plan/present/describe.ts"
import { type Plan, PlanStore } from "../../plan/store/store.ts"
import { print, printJSON, warn } from "../output.ts"

interface Flags {
  json?: boolean
}

export async function setStatus(sessionID: string, id: string, word: string, flags: Flags): Promise<void> {
  const status = word.trim() && statusFor(word)
  if (!status) throw new Refusal(`${quote(word)} is not a status. Use one of ${STATUSES.join(", ")}.`)
  const patch = ({ tasks }: Plan) => {
    if (tasks.some((task) => task.id.toLowerCase() === id.toLowerCase())) return [{ id, status }]
    throw new Refusal(`The plan has no task ${quote(id)}. Run \`logbook tasks ${sessionID}\` to see the ids.`)
  }
  await update(sessionID, patch, flags)
}

export async function importChecklist(sessionID: string, file: string, flags: Flags): Promise<void> {
  const checklist = readChecklist(file)
  await update(sessionID, ({ tasks, changes }) => mergeImport(tasks, checklist, usedIDs(changes)), flags)
}

async function update(sessionID: string, make: (plan: Plan) => unknown, { json }: Flags): Promise<void> {
  let before: readonly Task[] = []
  const { tasks, repairs, warning } = await editAsPerson(new PlanStore(sessionID), (plan) => {
    before = plan.tasks
    return { update: make(plan) }
  })
  if (repairs) warn(repairs)
  if (warning) warn(warning)
  if (json) return printJSON(tasks)
  const news = describeDiff(diff(before, tasks) ?? {}, byID(before))
  print([news, counts(tasks)])
}
