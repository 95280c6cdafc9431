// What we add to a model request. A note is placed once, and then put back at the same place in every later request,
// so that each request starts with the one before it and the provider's cache holds.

import type { Attempt } from "../../app/attempt.ts"
import type { Host } from "../../app/host.ts"
import type { Options } from "../../app/options.ts"
import { handoverPointer } from "../../app/plans/handover/pointer.ts"
import type { PlanStore } from "../../app/plans/store.ts"
import type { Research } from "../../app/research/research.ts"
import { RESEARCH_GUIDANCE } from "../../app/tools/research.ts"
import { jobOf } from "../../plan/history/job.ts"
import { describePlan } from "../../plan/present/describe.ts"
import { advise, type Message, markTold, type PlanTool, presentNotes } from "../../plan/present/notes.ts"
import { showingTaken } from "../../plan/present/shared.ts"
import type { Note } from "../../plan/store/context-log.ts"

export interface Round {
  sessionID: string
  messages: readonly Message[]
  /** A compaction has replaced the start of the conversation. */
  compacted: boolean
  /** It is a side request, such as a compaction: it shares the cache, and learns nothing new. */
  aside: boolean
  mayCall(tool: string): boolean
}

export interface Briefing {
  /** To add to the system prompt. */
  system: string[]
  /** The skill teaches a tool that this agent may not call. */
  hidesSkill: boolean
  /** The notes that follow each message, by its id. */
  notes: Map<string, string[]>
}

export interface Sources {
  store: PlanStore
  research?: Research
  options: Options
  host: Host
  attempt: Attempt
}

export function planToolOf({ mayCall }: Round, options: Options): PlanTool | undefined {
  return (["tasks", "todowrite"] as const).find((tool) => options[tool] && mayCall(tool))
}

export async function briefingFor(round: Round, sources: Sources): Promise<Briefing> {
  const { store, research, options, host, attempt } = sources
  const system = research && round.mayCall("research_log") ? [RESEARCH_GUIDANCE] : []
  const plan = await store.recordOutsideEdits()
  const tool = options.injectEveryRound ? planToolOf(round, options) : undefined
  if (tool && options.injectAs === "system") {
    if (plan.tasks.length) system.push(`Current plan: ${describePlan(showingTaken(plan))}`)
  }

  const stored = (await attempt("read the notes", () => store.context.read())) ?? { notes: [], told: [] }
  const present = presentNotes(stored.notes, round.messages)
  if (!round.aside) {
    const advice = tool && options.injectAs === "message" ? advise(plan, stored, round.messages, tool) : undefined
    const findings = research && (await attempt("recall the research", () => recall(research, round, present)))
    const isStart = !round.compacted && !round.messages.some(({ fromModel }) => fromModel)
    const mayTakeOver =
      options.handoff && planToolOf(round, options) === "tasks" && plan.tasks.length === 0 && !jobOf(plan.changes)
    const isDue = isStart && mayTakeOver && !present.some(({ handoff }) => handoff)
    const pointer = isDue
      ? await attempt("look for an earlier plan", () => handoverPointer(host, round.sessionID))
      : undefined
    if (advice || pointer || findings !== undefined) {
      const note: Note = {
        type: "note",
        at: Date.now(),
        after: round.messages.at(-1)?.id,
        ...advice,
        text: [advice?.text, pointer, findings].filter(Boolean).join("\n\n"),
        handoff: Boolean(pointer) || undefined,
        research: findings !== undefined || undefined,
      }
      present.push(note)
      // Unstored, the note will move and cost a cache miss; that is better than a model without its plan.
      await attempt("store a note", () => store.context.add(note))
    }
    if (tool) await attempt("record what the model has seen", () => markTold(store.context, plan))
  }

  const notes = new Map<string, string[]>()
  for (const { after, text } of present) if (after && text) notes.set(after, [...(notes.get(after) ?? []), text])
  return { system, notes, hidesSkill: options.tasks && !round.mayCall("tasks") }
}

/** The digest once after each compaction, and a pointer at the start of a session. Empty text marks it as done. */
async function recall(
  research: Research,
  { sessionID, messages, compacted, mayCall }: Round,
  present: Note[],
): Promise<string | undefined> {
  if (present.some(({ research }) => research)) return undefined
  const canRecall = mayCall("research_recall")
  if (compacted) return (await research.digest(sessionID, canRecall)) ?? ""
  return messages.some(({ fromModel }) => fromModel) ? undefined : research.pointer(sessionID, canRecall)
}
