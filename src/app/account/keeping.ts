// What a host does for the accounts: it notes who works on a plan file, and keeps the share of a deleted session.
import { projectOf } from "../../common/project.ts"
import type { Change } from "../../plan/history/history.ts"
import { readHistory } from "../../plan/reader.ts"
import type { Host } from "../host.ts"
import { Roster } from "./roster.ts"

/** For a session of `directory` whose turn has ended. Its title and cost cannot be asked for once it is deleted. */
export async function noteParticipant(
  sessionID: string,
  changes: readonly Change[],
  directory: string,
  host: Pick<Host, "session">,
): Promise<void> {
  const roster = Roster.of(directory)
  if (!changes.some(({ file }) => file) && !roster.get(sessionID)) return
  const session = await host.session(sessionID)
  if (!session) return
  const folder = projectOf(directory).subfolder.replaceAll("\\", "/")
  await roster.save({ sessionID, title: session.title, directory, folder, cost: session.cost })
}

/** Call it before the session's files are removed. */
export async function keepShare(sessionID: string): Promise<void> {
  const known = Roster.having(sessionID)
  if (known) return known.keep(sessionID)
  const worktree = readHistory(sessionID).findLast(({ file }) => file)?.file?.worktree
  if (!worktree) return
  const roster = Roster.of(worktree)
  await roster.save({ sessionID, directory: worktree })
  roster.keep(sessionID)
}
