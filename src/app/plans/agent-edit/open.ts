// The `open` of a `tasks` call: a file becomes the plan, or an earlier session's plan is taken over.
import { Refusal } from "../../../common/errors.ts"
import { jobOf } from "../../../plan/history/job.ts"
import { fileOf, linkOf, linkTo } from "../../../plan/mirror/link.ts"
import { withoutGroups } from "../../../plan/model/groups.ts"
import { isOpen, type Task } from "../../../plan/model/task.ts"
import type { Plan } from "../../../plan/plan.ts"
import { protectChecks } from "../../../proof/protect.ts"
import type { Host } from "../../host.ts"
import type { Call } from "../../tools/tool.ts"
import type { Ledgers } from "../../work/ledgers.ts"
import { isSameProject } from "../handover/pointer.ts"
import { takeOver } from "../handover/take-over.ts"
import type { Plans } from "../plans.ts"

const SESSION_ID = /^ses_\w+$/

export interface OpenNeeds {
  /** Where the sessions run. */
  directory: string
  plans: Plans
  ledgers: Ledgers
  host?: Host
}

/** Returns the open tasks that a file has taken the place of. */
export async function openAsAgent(needs: OpenNeeds, call: Call, name: string): Promise<Task[]> {
  const { plans, ledgers, directory, host } = needs
  const { sessionID } = call
  const author = { by: "agent", call: call.callID, place: call.place } as const
  let dropped: Task[] = []
  const guard = (plan: Plan) => {
    if (jobOf(plan.changes)) throw new Refusal("Your plan is your job, and the run ticks its file. Open nothing.")
    // The tasks of a file are not lost with the plan.
    if (!linkOf(plan.changes)) {
      protectChecks(plan, { tasks: [], replaced: [], dropped: [], done: [] })
      dropped = withoutGroups(plan.tasks).filter(isOpen)
    }
  }

  if (SESSION_ID.test(name)) {
    const [own, other] = await Promise.all([host?.session(sessionID), host?.session(name)])
    if (!own || !other || !isSameProject(own, other)) throw new Refusal(`This project has no session ${name}.`)
    await takeOver(plans, ledgers, { sessionID, directory, title: own.title, from: name, author, guard })
  } else {
    // The message may have written the file just before.
    await call.waitForEarlierCalls?.()
    const link = linkTo(directory, name)
    await call.permit({ action: "read", file: fileOf(link) })
    await (await plans.store(sessionID)).openFile(link, author, guard)
  }
  return dropped
}
