// The one way to read a plan: its stored tasks, brought in line with its Markdown file. Nothing here writes.

import { messageOf } from "../common/errors.ts"
import { presentTop } from "../common/whereabouts.ts"
import { type Change, type FileLink, nextChange, type Write } from "./history/history.ts"
import { ownIDs } from "./markdown/reading.ts"
import { warningText } from "./markdown/warnings.ts"
import { readMirror, stampOf } from "./mirror/disk.ts"
import { followFile, underOurIDs } from "./mirror/follow.ts"
import { linkOf } from "./mirror/link.ts"
import { Peers } from "./mirror/peers.ts"
import { withSharedChecks } from "./mirror/shared-checks.ts"
import { isOpen } from "./model/task.ts"
import { planFiles } from "./paths.ts"
import { type Plan, withUnrecorded } from "./plan.ts"
import { HistoryFile } from "./store/history-file.ts"
import { readPlanFile } from "./store/plan-file.ts"
import { StoredPlan } from "./store/stored-plan.ts"

/** The plan as its files have it now, also in a project whose folder was renamed. A fault becomes its warning. */
export function readPlan(sessionID: string, env?: NodeJS.ProcessEnv, cwd?: string): Plan {
  const locate = (link: FileLink) => ({ ...link, worktree: presentTop(link.worktree, { cwd, env }) })
  return new PlanReader(new StoredPlan(sessionID, env), new Peers(sessionID, env), env, locate).read()
}

/** Reads one plan again and again, each time only what is new. */
export class PlanReader {
  constructor(
    private readonly stored: StoredPlan,
    private readonly peers: Peers,
    private readonly env?: NodeJS.ProcessEnv,
    private readonly locate = (link: FileLink): FileLink => link,
  ) {}

  read(): Plan {
    const { plan, write } = this.compareWithFile(this.stored.read())
    const change = write && nextChange(plan.changes, plan.tasks, write)
    return change ? withUnrecorded({ ...plan, tasks: write.tasks }, change) : plan
  }

  /** The stored plan with its `file`, and the write that makes it say what the file says. */
  compareWithFile(stored: Plan): { plan: Plan; write?: Write } {
    const opened = linkOf(stored.changes)
    if (!opened) return { plan: stored }
    const link = this.locate(opened)
    const unread = { ...link, stamp: stampOf(link), ownIDs: new Set<string>(), taken: new Map() }
    try {
      const { document, savedAt } = readMirror(link)
      const file = { ...unread, ownIDs: ownIDs(document), warning: warningText(link.path, document.warnings) }
      const said = underOurIDs(document, stored)
      const followed = followFile(said, stored, this.peers.started(file, said.tasks))
      const tasks = withSharedChecks(followed, { ...file, tasks: said.tasks }, link, this.env)
      const write: Write = { by: "outside", mirrored: true, tasks, replaced: said.replaced, at: savedAt }
      return { plan: { ...stored, file }, write }
    } catch (error) {
      const warning = `${messageOf(error)} Until then this is the last plan that it held, and no box can be ticked.`
      return { plan: { ...stored, file: { ...unread, unreadable: true }, warning } }
    }
  }
}

/** Whether the plan file has no open task. Unlike `readPlan`, this costs no more for a long history. */
export function wasLeftFinished(sessionID: string): boolean {
  const { plan, history } = planFiles(sessionID)
  return readPlanFile(plan, () => new HistoryFile(history).read()).tasks?.some(isOpen) === false
}

/** The stored lines of the history. `unreadable` is told the number of each that holds no change. */
export function readHistory(sessionID: string, env?: NodeJS.ProcessEnv, unreadable?: (line: number) => void): Change[] {
  const history = new HistoryFile(planFiles(sessionID, env).history).read()
  for (const line of history.unreadable()) unreadable?.(line)
  return [...history.changes]
}
