// The words of an alert. Title and message each start with a word of ours, so neither can be taken for a flag.
import { basename } from "node:path"
import { mask } from "../../common/secrets.ts"
import { plain } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { clip, duration } from "../../common/words.ts"
import type { Attention, Session } from "../../sessions/session.ts"

const LONGEST_TITLE_BYTES = 200
const LONGEST_MESSAGE_BYTES = 1000

export interface Alert {
  title: string
  message: string
}

export function attentionAlert(session: Session, { kind, text }: Attention): Alert {
  return alertAbout(session, kind.charAt(0).toUpperCase() + kind.slice(1), text)
}

export function turnEndAlert(session: Session, ms: number): Alert {
  const { plan } = session
  const tasks = plan
    ? ` ${plan.done} of ${plan.total} tasks done${plan.open > 0 ? `, ${plan.open} still open` : ""}.`
    : ""
  const unverified = plan?.unverified ? ` The check of ${plan.unverified} of them is failing or has never run.` : ""
  const heading = plan?.open || plan?.unverified ? "Stopped" : "Finished"
  return alertAbout(session, heading, `The turn took ${duration(ms)}.${tasks}${unverified}`)
}

export function alertAbout(
  { title, project, branch }: Pick<Session, "title" | "project" | "branch">,
  heading: string,
  text: string,
): Alert {
  const place = basename(project) + (branch ? ` (${branch})` : "")
  return {
    title: clip(`${heading}: ${plain(mask(title)) || "(untitled)"}`, LONGEST_TITLE_BYTES),
    message: clip(`In ${plain(mask(place))}: ${spelledOutLine(mask(text))}`, LONGEST_MESSAGE_BYTES),
  }
}
