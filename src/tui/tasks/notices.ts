// Changes of a plan that a person should hear of, and not only see in the sidebar.
import type { PlanView } from "../../app/plans/plan-update.ts"
import { plain } from "../../common/text.ts"
import { clip, some } from "../../common/words.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import { byID, isOpen, type Task } from "../../plan/model/task.ts"
import type { Screen } from "../kit/screen.ts"

export function announceChanges(screen: Screen, sessionID: string, plan: PlanView, before: PlanView): void {
  const earlier = byID(before.tasks)
  const changed = (is: (task: Task, was?: Task) => boolean) =>
    withoutGroups(plan.tasks).filter((task) => is(task, earlier.get(task.id)))
  const elsewhere = sessionID !== screen.current() && screen.session(sessionID)?.title
  const notice = (title: string, texts: string[]) => ({
    title: elsewhere ? `${title} in ${clip(plain(elsewhere), 60)}` : title,
    message: some(
      texts.map((text) => clip(plain(text), 200)),
      2,
      "; ",
    ),
  })

  if (plan.by === "agent") {
    const blocked = changed(({ status }, was) => status === "blocked" && was?.status !== "blocked")
    if (blocked.length === 0) return
    const told = notice(
      "Task blocked",
      blocked.map(({ summary, note }) => (note ? `${summary}: ${note}` : summary)),
    )
    screen.toast({ variant: "warning", ...told })
    screen.callForAttention(told)
  } else if (plan.by === "outside" && plan.file && plan.file === before.file) {
    // An editor may have saved an old copy over the tick. Only the person can tell that from unticking it.
    const reopened = changed((task, was) => isOpen(task) && was?.status === "done").map(({ summary }) => summary)
    if (reopened.length > 0) screen.toast({ variant: "info", ...notice("No longer ticked in the file", reopened) })
  }
}
