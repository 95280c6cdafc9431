// What `--watch` prints into a pipe: a timed line for each session at first, and then for each visible change.
import { plain } from "../../common/text.ts"
import type { Session } from "../../sessions/session.ts"
import type { SessionEvent } from "../../sessions/watch/watch.ts"
import { attentionLine, stateText, titleOf, whereText } from "./session-words.ts"

const STATE_WIDTH = "■ interrupted?".length

/** Returns the function that gives an event's lines. A change of cost or of the message count alone has none. */
export function changeLog(): (event: SessionEvent) => string[] {
  const last = new Map<string, string>()

  function lineIfNew(id: string, text: string): string[] {
    if (last.get(id) === text) return []
    last.set(id, text)
    return [`${new Date().toTimeString().slice(0, 8)}  ${text}`]
  }

  return (event) => {
    if (event.type === "snapshot") return event.sessions.flatMap((session) => lineIfNew(session.id, describe(session)))
    if (event.type === "removed") return lineIfNew(event.id, `${"- removed".padEnd(STATE_WIDTH)}  ${plain(event.id)}`)
    return "session" in event ? lineIfNew(event.session.id, describe(event.session)) : []
  }
}

function describe(session: Session): string {
  const { id, plan, attention } = session
  const now = attention ? attentionLine(attention) : plain(plan?.current ?? "")
  const cells = [plain(id), titleOf(session), whereText(session), plan && `${plan.done}/${plan.total}`, now]
  return [stateText(session).padEnd(STATE_WIDTH), ...cells].filter(Boolean).join("  ")
}
