// Puts a session on the list of those that share a plan's file.
import type { Lock } from "../../../common/lock.ts"
import type { FileLink } from "../../../plan/history/history.ts"
import { readMembers } from "../../../plan/mirror/members.ts"
import type { Peers } from "../../../plan/mirror/peers.ts"
import { lastingMembers } from "./claims.ts"

interface Joiner {
  sessionID: string
  title?: () => Promise<string | undefined>
}

/** `list` is the lock on that list. Nothing is written if the session is on it already, as it is now. */
export async function joinFile(link: FileLink, list: Lock, peers: Peers, joiner: Joiner): Promise<void> {
  const { sessionID } = joiner
  const listed = readMembers(link).find((member) => member.sessionID === sessionID)
  const title = (await joiner.title?.().catch(() => undefined)) ?? listed?.title
  if (listed?.worktree === link.worktree && listed.title === title) return
  const member = { ...listed, sessionID, worktree: link.worktree, title }
  await list.replace(`${JSON.stringify([...lastingMembers(link, peers), member])}\n`)
}
