// Taking over: a session gets another's whole plan, with its finished tasks, notes and proof.
import { Refusal } from "../../../common/errors.ts"
import { projectOf } from "../../../common/project.ts"
import { mergeImport } from "../../../plan/edit/merge.ts"
import type { Author, AuthoredWrite } from "../../../plan/history/history.ts"
import { taskKeys, usedIDs } from "../../../plan/history/identity.ts"
import { linkOf, linkTo } from "../../../plan/mirror/link.ts"
import { pairTasks } from "../../../plan/mirror/pair.ts"
import { byID, patched, type Task } from "../../../plan/model/task.ts"
import { repairTree } from "../../../plan/model/tree.ts"
import type { Plan } from "../../../plan/plan.ts"
import { withPersonsCheck } from "../../../proof/check-history.ts"
import { tickedByPerson } from "../../../proof/ticks.ts"
import type { Ledgers } from "../../work/ledgers.ts"
import { withTasks } from "../import.ts"
import type { Plans } from "../plans.ts"

export interface TakeOver {
  /** The session that takes over, and where it runs. */
  sessionID: string
  directory: string
  title?: string
  from: string
  author: Author
  /** Sees the plan that a file is about to replace, and may refuse. */
  guard?(plan: Plan): void
}

/** The new plan's tasks, and for each old id its new one. */
type Joined = { tasks: Task[]; ids: Map<string, string> }

/** The tasks join those that the session has. A plan in a file is opened instead, in the session's own worktree. */
export async function takeOver(plans: Plans, ledgers: Ledgers, request: TakeOver): Promise<Plan> {
  const { sessionID, directory, title, from, author, guard } = request
  if (from === sessionID) throw new Refusal("That is this session. Name an earlier one.")
  await plans.attend(from)
  const old = await plans.read(from)
  if (old.tasks.length === 0) throw new Refusal(`The session ${from} has no plan. Check its id.`)
  const store = await plans.store(sessionID)
  const path = linkOf(old.changes)?.path
  if (path) await store.openFile(linkTo(projectOf(directory).worktree, path), author, guard)

  // An agent takes a plan over in order to go on with it. After a person's key, nothing is being worked on yet.
  const brought = author.by === "agent" ? old.tasks : old.tasks.map(notStarted)
  const { after: saved, ids } = await store.edit((plan) => {
    const { tasks, ids } = path ? overFile(plan, brought) : besideOwn(plan, brought)
    const renamed = (oldIDs: string[]) => oldIDs.flatMap((id) => ids.get(id) ?? [])
    const personsChecks = renamed(withPersonsCheck(old).map(({ id }) => id))
    const write: AuthoredWrite = {
      ...author,
      tasks,
      takesOver: {
        sessionID: from,
        tickedByPerson: renamed([...tickedByPerson(old.changes)]),
      },
      ...(personsChecks.length > 0 && { personsChecks }),
      // Another plan's tasks do not belong in the file that the session had.
      ...(!path && plan.file && { file: null }),
    }
    return { write, ids }
  })

  const [oldKeys, newKeys] = [taskKeys(old.changes), taskKeys(saved.changes)]
  const keys = new Map([...ids].map(([id, now]) => [oldKeys.get(id) ?? "", newKeys.get(now) ?? ""]))
  ledgers.of(sessionID).takeOver(ledgers.of(from), keys)
  const { context } = await plans.store(from)
  context.add({ type: "continued", sessionID, title, revision: old.revision })
  return saved
}

function notStarted(task: Task): Task {
  return task.status === "in_progress" ? { ...task, status: "pending" } : task
}

function besideOwn(plan: Plan, old: readonly Task[]): Joined {
  const own = plan.file ? [] : plan.tasks
  const imported = { tasks: old, ownIDs: old.map(({ id }) => id) }
  const { update, ids } = mergeImport(own, imported, usedIDs(plan.changes))
  const known = byID(own)
  // A task that the session has already keeps its own check, note and other fields.
  const joined = update.map((task) => ({ ...task, ...known.get(task.id) }))
  return { tasks: withTasks(own, joined), ids }
}

/** The file says what is done here. The old session adds what only it knew: other statuses, notes and its own checks. */
function overFile(plan: Plan, old: readonly Task[]): Joined {
  const pairs = pairTasks(plan.tasks, old, new Set())
  const tasks = plan.tasks.map((task) => {
    const earlier = pairs.get(task.id)
    if (!earlier) return task
    const isKept = task.status === "pending" && earlier.status !== "done"
    return patched(
      { ...earlier, ...task },
      { id: task.id, note: earlier.note ?? task.note, status: isKept ? earlier.status : task.status },
    )
  })
  return { tasks: repairTree(tasks), ids: new Map([...pairs].map(([id, earlier]) => [earlier.id, id])) }
}
