// A session's label is the word that the list shows for it: its state, or one that says more.
import { DAY_MS, type Session, STATES } from "./session.ts"

/** Each of these is given only to a session that needs a person, or was updated in the last day. */
const TELLING = ["budget", "blocked", "crashed", "looping", "retrying", "finished", "unfinished", "unverified"] as const
export const LABELS = [...STATES, ...TELLING] as const

export type Label = (typeof LABELS)[number]

/** Why it needs a person, or how the last day's plan was left; or else its state. */
export function labelOf({ state, attention, plan, updatedAt }: Session): Label {
  if (attention) return attention.kind === "permission" || attention.kind === "question" ? "waiting" : attention.kind
  if (state !== "idle" || !plan || Date.now() - Date.parse(updatedAt) > DAY_MS) return state
  return plan.open > 0 ? "unfinished" : plan.unverified ? "unverified" : "finished"
}

/** Whether its state or its label is among these. An empty list takes every session. */
export function hasLabel(session: Session, labels: readonly Label[] = []): boolean {
  return labels.length === 0 || labels.includes(session.state) || labels.includes(labelOf(session))
}

export function isTelling(label: Label): boolean {
  return TELLING.some((each) => each === label)
}
