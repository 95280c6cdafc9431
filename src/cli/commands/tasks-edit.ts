// A person's edits from the command line.

import { existsSync } from "node:fs"
import { resolve } from "node:path"
import { readChecklist } from "../../app/plans/import.ts"
import { asPerson } from "../../app/plans/person.ts"
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { projectOf } from "../../common/project.ts"
import { plain } from "../../common/text.ts"
import { diff } from "../../plan/history/diff.ts"
import { statusFor } from "../../plan/input/synonyms.ts"
import { linkTo } from "../../plan/mirror/link.ts"
import { byID, STATUSES, type Task } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import { counts, describeDiff } from "../../plan/present/describe.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"
import { print, printJSON, warn } from "../output.ts"
import { warnOfFlaws } from "../plan-warnings.ts"

interface Flags {
  json?: boolean
  parent?: string
  note?: string
  check?: string
}

export async function addTask(sessionID: string, summary: string, flags: Flags): Promise<void> {
  if (!summary.trim()) throw new Refusal("The summary is empty. Say what is to be done.")
  const { parent, check } = flags
  const addition = (plan: Plan) => [{ summary, check, parent_id: parent && knownID(sessionID, plan, parent) }]
  // The only repair of an addition is that it is given an id, which the change shows.
  await update(sessionID, addition, flags, () => {})
}

export async function setTask(sessionID: string, id: string, word: string | undefined, flags: Flags): Promise<void> {
  const status = word?.trim() && statusFor(word)
  if (word !== undefined && !status)
    throw new Refusal(`${quote(word)} is not a status. Use one of ${STATUSES.join(", ")}.`)
  const { note, check } = flags
  const clear = (["note", "check"] as const).filter((field) => flags[field]?.trim() === "")
  await update(sessionID, (plan) => [{ id: knownID(sessionID, plan, id), status, note, check, clear }], flags)
}

function knownID(sessionID: string, { tasks }: Plan, id: string): string {
  const known = byID(tasks).get(id) ?? tasks.find((task) => task.id.toLowerCase() === id.toLowerCase())
  if (known) return known.id
  throw new Refusal(`The plan has no task ${quote(id)}. Run \`logbook tasks ${sessionID}\` to see the ids.`)
}

export async function importChecklist(sessionID: string, file: string, flags: Flags): Promise<void> {
  const checklist = await (file === "-" ? readChecklist("The input", process.stdin) : readChecklist(file))
  const { before, after } = await asPerson(sessionID).importTasks(checklist)
  if (checklist.warning) warn(checklist.warning)
  warnOfFlaws(after)
  printChange(before.tasks, after, flags)
}

/** Typed in another worktree of the project, the path means the session's own copy of the file. */
export async function openPlanFile(sessionID: string, file: string, { json }: Flags): Promise<void> {
  const session = withCatalog(databaseFiles({}), (catalog) => catalog.get(sessionID))
  const directory = session?.directory ?? process.cwd()
  const [own, typed] = [projectOf(directory), projectOf(file)]
  const path = typed.root === own.root ? resolve(own.worktree, typed.subfolder) : resolve(file)
  const link = linkTo(directory, existsSync(file) ? path : resolve(directory, file))
  const { after } = await asPerson(sessionID, session?.title).openFile(link)
  warnOfFlaws(after)
  if (json) printJSON(after.tasks)
  else print([`opened ${plain(link.path)}`, counts(after.tasks)])
}

async function update(sessionID: string, make: (plan: Plan) => unknown, flags: Flags, report = warn): Promise<void> {
  let before: readonly Task[] = []
  const { repairs, ...after } = await asPerson(sessionID).edit((plan) => {
    before = plan.tasks
    return { update: make(plan) }
  })
  if (repairs) report(repairs)
  printChange(before, after, flags)
}

function printChange(before: readonly Task[], { tasks, warning, changes }: Plan, { json, check }: Flags): void {
  const personsChecks = check ? changes.at(-1)?.personsChecks : undefined
  if (warning) warn(warning)
  if (json) printJSON(tasks)
  else print([describeDiff({ ...diff(before, tasks), personsChecks }, byID(before)), counts(tasks)])
}
