// All the work of a session and its subagents: what its ledger has recorded, and from the database what it has not.
import { Refusal } from "../../common/errors.ts"
import { mayWrite } from "../../common/tool-kinds.ts"
import { count } from "../../common/words.ts"
import type { Ledger } from "../../ledger/ledger.ts"
import { Paths } from "../../ledger/observed.ts"
import { stepEntry } from "../../ledger/step-entry.ts"
import { type Step, stepsIn, withOutsideApart } from "../../ledger/steps.ts"
import { type Spending, sumOf } from "../../ledger/tally.ts"
import type { Catalog, StoredSession } from "../../sessions/database/catalog.ts"
import { readWork, type StoredStep } from "../../sessions/database/steps.ts"

export interface SessionWork {
  /** Oldest first, inherited ones too. Those from the database belong to no task. */
  steps: Step[]
  /** What the database has, for the session and its subagents. */
  stored: StoredStep[]
  /** Those of `stored` that have ended and are not in the ledger. */
  unrecorded: StoredStep[]
  total: Spending
}

export function storedSession(catalog: Catalog, id: string): StoredSession {
  const stored = catalog.get(id)
  if (!stored) throw new Refusal(`OpenCode has no session ${id}, only its plan. \`logbook tasks\` prints that.`)
  return stored
}

export function sessionWork(catalog: Catalog, session: StoredSession, ledger: Ledger): SessionWork {
  const recorded = stepsIn(ledger)
  const known = new Set(recorded.map(({ message }) => message))
  const members = familyOf(catalog, session).map((member) => {
    const host = readWork(member)
    const subagent = member === session ? undefined : member.id
    const paths = new Paths(member.directory)
    const missing = host.steps.filter(({ place }) => !known.has(place.message))
    const added = missing.map((step) => {
      const { startedAt, endedAt = startedAt, calls } = step
      // A subagent's time is within its parent's, and a question's is spent waiting.
      const isWork = !subagent && !calls.some(({ tool }) => tool === "question")
      return {
        ...withOutsideApart(
          stepEntry(step, { endedAt, seconds: isWork ? Math.max(0, endedAt - startedAt) / 1000 : 0, paths }),
        ),
        ...(isCutOff(step, member) && { cutOff: true }),
        subagent,
      }
    })
    const counted = sumOf([...recorded.filter((step) => step.subagent === subagent), ...added])
    // What only the host's total holds, such as the making of a title.
    const rest = { cost: surplus(host.cost, counted.cost), tokens: surplus(host.tokens, counted.tokens), seconds: 0 }
    return { stored: host.steps, missing, added, rest }
  })
  const steps = merged(
    recorded,
    members.flatMap(({ added }) => added),
  )
  return {
    steps,
    stored: members.flatMap(({ stored }) => stored),
    unrecorded: members.flatMap(({ missing }) => missing).filter(({ endedAt }) => endedAt),
    total: sumOf([...steps, ...members.map(({ rest }) => rest)]),
  }
}

/** Says which changes are not known because a step did not end, if any. */
export function cutOffWarning(steps: readonly Step[]): string | undefined {
  const cutOff = steps.filter((step) => step.cutOff).length
  if (cutOff === 0) return undefined
  return `What commands changed in ${count(cutOff, "step")} is not known: OpenCode was killed in mid-step, or is still at work. \`git status\` shows what is uncommitted.`
}

/** When OpenCode 2 comes back, it gives such a step an end, but no snapshot. */
function isCutOff({ calls, endedAt, snapshots }: StoredStep, { source }: StoredSession): boolean {
  const hasEnded = source === "v2" ? snapshots.end : endedAt
  return Boolean(snapshots.start) && !hasEnded && calls.some(({ tool }) => mayWrite(tool))
}

/** How much more `total` is than `part`. Sums of the same fractions differ in their last digits, and that is no more. */
export function surplus(total: number, part: number): number {
  return total - part > 1e-9 ? total - part : 0
}

function familyOf(catalog: Catalog, session: StoredSession): StoredSession[] {
  const family = new Map([[session.id, session]])
  for (const id of family.keys()) {
    const children = catalog.childrenOf(id).flatMap((child) => (family.has(child) ? [] : (catalog.find(child) ?? [])))
    for (const child of children) family.set(child.id, child)
  }
  return [...family.values()]
}

/** The ledger's own order needs no clock, so it stands unless steps have to be fitted in. */
function merged(recorded: Step[], added: Step[]): Step[] {
  return added.length > 0 ? [...recorded, ...added].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)) : recorded
}
