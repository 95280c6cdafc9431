// The words, marks and colours in which every command shows a session.
import { basename } from "node:path"
import { plain } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { duration } from "../../common/words.ts"
import { spentText, unpricedText } from "../../ledger/budget.ts"
import { type Label, labelOf } from "../../sessions/label.ts"
import type { SessionCounts } from "../../sessions/list.ts"
import type { Attention, BudgetUse, Session } from "../../sessions/session.ts"
import { paint, type Style } from "../output.ts"

export const UNCONFIRMED = "? is a guess: no running Logbook plugin confirms it. See `logbook doctor`."

const LOOKS = {
  waiting: ["◆", "yellow"],
  budget: ["$", "yellow"],
  blocked: ["!", "yellow"],
  error: ["✗", "red"],
  crashed: ["✗", "red"],
  looping: ["↻", "red"],
  retrying: ["↻", "yellow"],
  working: ["●", "green"],
  interrupted: ["■", "magenta"],
  finished: ["✓", "green"],
  unfinished: ["◐", "cyan"],
  unverified: ["◐", "yellow"],
  idle: ["○", "dim"],
} satisfies Record<Label, [mark: string, style: Style]>

export function stateText(session: Session): string {
  const label = labelOf(session)
  return `${LOOKS[label][0]} ${label}${session.confirmed ? "" : "?"}`
}

export function stateStyle(session: Session): Style {
  return session.attention?.kind === "unfinished" ? "yellow" : LOOKS[labelOf(session)][1]
}

/** One of the five states, as scripts know them. */
export function stateWord({ state, confirmed }: Session): string {
  return confirmed ? state : `${state}?`
}

export function attentionLine({ kind, text }: Attention): string {
  // What the agent wants comes last, and a line is cut at its end.
  if (kind === "unfinished") return plain(text.split(/\n|(?<=[.!]) (?=[^.!]*\?$)/).at(-1) ?? "")
  const lead = kind === "permission" ? "Allow? " : ""
  // More than any terminal is wide, and much less than a request may be long.
  return lead + spelledOutLine(text.length > 2000 ? `${text.slice(0, 2000)}…` : text)
}

export function tallyText({ attention, working }: SessionCounts): string {
  const parts = [
    ...(attention > 0 ? [paint("yellow", `${attention} ${attention === 1 ? "needs" : "need"} you`)] : []),
    ...(working > 0 ? [paint("green", `${working} working`)] : []),
  ]
  return parts.join(paint("dim", " · ")) || paint("dim", "all quiet")
}

/** With its subagents. */
export function costOf({ cost, subagentCost = 0 }: Session): number {
  return cost + subagentCost
}

export function budgetLine({ limit, spent, unpriced }: BudgetUse): string {
  return unpriced ? plain(unpricedText(unpriced)) : `${spentText(limit, spent)} since the last prompt`
}

export function titleOf({ title }: Session): string {
  return plain(title) || "(untitled)"
}

/** The project's name, and the branch. */
export function whereText({ project, branch }: Pick<Session, "project" | "branch">): string {
  return plain((basename(project) || project) + (branch ? `:${branch}` : ""))
}

/** In its largest unit only. */
export function age(time: string): string {
  return duration(Date.now() - Date.parse(time)).replace(/ .*/, "")
}
