// The line that tells a new session of an earlier one in its project that stopped with open tasks.

import { existsSync } from "node:fs"
import { readdir, stat } from "node:fs/promises"
import { join } from "node:path"
import { projectOf } from "../../../common/project.ts"
import { plain } from "../../../common/text.ts"
import { clip, count, duration } from "../../../common/words.ts"
import { readContinuation } from "../../../plan/continuation.ts"
import { jobOf } from "../../../plan/history/job.ts"
import { progress } from "../../../plan/model/progress.ts"
import { planFolder, sessionOfFile } from "../../../plan/paths.ts"
import { readPlan, wasLeftFinished } from "../../../plan/reader.ts"
import { readPresence } from "../../../sessions/presence/presence.ts"
import { isAlive } from "../../../sessions/presence/process.ts"
import { DAY_MS, isRunning } from "../../../sessions/session.ts"
import type { Host, HostSession } from "../../host.ts"

const LONGEST_AGO_MS = 7 * DAY_MS
/** Of all projects' plans. It bounds the wait before a session's first request. */
const MOST_LOOKED_AT = 100

/** Undefined for a subagent, and if there is no such session. */
export async function handoverPointer(host: Host, sessionID: string): Promise<string | undefined> {
  const own = await host.session(sessionID)
  if (!own || own.parentID) return undefined
  for (const id of await recentlyPlanned()) {
    if (id === sessionID || wasLeftFinished(id) || isAtWork(id)) continue
    const other = await host.session(id)
    if (!other || other.parentID || !isSameProject(own, other)) continue
    const plan = readPlan(id)
    const { open } = progress(plan.tasks)
    const ago = Date.now() - Date.parse(plan.changes.findLast(({ by }) => by !== "outside")?.at ?? "")
    if (open === 0 || !(ago < LONGEST_AGO_MS) || readContinuation(id) || jobOf(plan.changes)) continue
    // Whether a file's tasks are still open cannot be told once it is gone with its branch or worktree.
    if (plan.file?.unreadable) continue
    const title = JSON.stringify(clip(plain(other.title), 60))
    return (
      `An earlier session, ${title}, stopped ${duration(ago)} ago with ${count(open, "open task")}. ` +
      `Only if the user wants that work continued, call tasks with {"open": "${id}"}.`
    )
  }
  return undefined
}

/** A removed worktree no longer shows its repository, so there the host's id for the project decides. */
export function isSameProject(own: HostSession, other: HostSession): boolean {
  if (existsSync(other.directory)) return projectOf(other.directory).root === projectOf(own.directory).root
  return other.projectID === own.projectID && projectOf(own.directory).git !== undefined
}

function isAtWork(sessionID: string): boolean {
  const presence = readPresence(sessionID)
  return presence !== undefined && isRunning(presence.state) && isAlive(presence) !== false
}

/** The latest first. */
async function recentlyPlanned(): Promise<string[]> {
  const names = (await readdir(planFolder()).catch(() => [])).filter((name) => name.endsWith(".history.jsonl"))
  const files = await Promise.all(
    names.map(async (name) => ({
      name,
      saved: (await stat(join(planFolder(), name)).catch(() => undefined))?.mtimeMs ?? 0,
    })),
  )
  const recent = files.filter(({ saved }) => Date.now() - saved < LONGEST_AGO_MS).sort((a, b) => b.saved - a.saved)
  return recent.slice(0, MOST_LOOKED_AT).flatMap(({ name }) => sessionOfFile(name))
}
