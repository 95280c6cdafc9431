// A person's edits from the command line.

import { importTasks, readChecklist } from "../../app/import.ts"
import { editAsPerson } from "../../app/person-edit.ts"
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { diff } from "../../plan/history/diff.ts"
import { statusFor } from "../../plan/input/synonyms.ts"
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
  const checklist = await (file === "-" ? readChecklist("The input", process.stdin) : readChecklist(file))
  const { before, after } = await importTasks(new PlanStore(sessionID), checklist)
  printChange(before.tasks, after, flags)
}

async function update(sessionID: string, make: (plan: Plan) => unknown, flags: Flags): Promise<void> {
  let before: readonly Task[] = []
  const { repairs, ...after } = await editAsPerson(new PlanStore(sessionID), (plan) => {
    before = plan.tasks
    return { update: make(plan) }
  })
  if (repairs) warn(repairs)
  printChange(before, after, flags)
}

function printChange(before: readonly Task[], { tasks, warning }: Plan, { json }: Flags): void {
  if (warning) warn(warning)
  if (json) printJSON(tasks)
  else print([describeDiff(diff(before, tasks) ?? {}, byID(before)), counts(tasks)])
}
