// What a person does to a plan from a process that keeps none open, such as the command.
import type { Import } from "../../plan/edit/merge.ts"
import type { FileLink } from "../../plan/history/history.ts"
import type { Plan } from "../../plan/plan.ts"
import { importTasks } from "./import.ts"
import { editAsPerson, type PersonEdit } from "./person-edit.ts"
import { PlanStore } from "./store.ts"

/** `title` is the session's, by which others that share a file name it. */
export function asPerson(sessionID: string, title?: string) {
  const store = new PlanStore(sessionID, undefined, async () => title)
  return {
    edit: (make: (plan: Plan) => PersonEdit) => editAsPerson(store, make),
    importTasks: (imported: Import) => importTasks(store, imported),
    openFile: (link: FileLink) => store.openFile(link, { by: "person" }),
  }
}
