// Decides what the model must be told about the plan before a round.
//
// One rule serves compaction, undo, fork and a person's edit: the model knows a change if the call that made it, or a
// note that covers it, is still in the conversation. It is told the plan if it lacks a change that counts, or sees one
// that does not.

import { plain } from "../../common/text.ts"
import { clip, count, some } from "../../common/words.ts"
import { diff } from "../history/diff.ts"
import { byPerson, type Change, changesAfter, inEffect, rewrite, undoneRevisions } from "../history/history.ts"
import { isSamePlace, type Place } from "../history/place.ts"
import { withoutGroups } from "../model/groups.ts"
import { progress } from "../model/progress.ts"
import { byID, isOpen, shownID, type Task } from "../model/task.ts"
import { ancestors, type Branch, outline } from "../model/tree.ts"
import type { Plan } from "../plan.ts"
import type { Context, ContextLog, Note } from "../store/context-log.ts"
import { counts, describeBranch, describeDiff, describeResult } from "./describe.ts"
import { freeTasks, showingTaken } from "./shared.ts"

const LIST_BYTES = 3000
const LINE_BYTES = 240
const FIRST_REMINDER = 20

/** A stored message of the conversation, as far as notes care. */
export interface Message {
  id: string
  place: Place
  fromModel: boolean
  /** Its calls of the plan's tools that the model sees as having worked. */
  planCalls: { id: string; tool: PlanTool; input: unknown }[]
}

export type PlanTool = "tasks" | "todowrite"

export function isPlanTool(name: string): name is PlanTool {
  return name === "tasks" || name === "todowrite"
}

export type Advice = Pick<Note, "text" | "covers" | "reminder">

export function advise(
  plan: Plan,
  { notes, told }: Pick<Context, "notes" | "told">,
  messages: readonly Message[],
  tool: PlanTool,
): Advice | undefined {
  const present = presentNotes(notes, messages)
  const known = covered(plan, present)
  const isShown = showsChange(messages)
  const lacking = inEffect(plan.changes, known).filter((change) => !isShown(change))
  const isMisled = undoneSince(plan.changes, known).some(isShown) || showsLostPlan(plan, present, messages, tool)
  if (lacking.length === 0 && !isMisled) return remind(plan, present, messages, tool)
  const putBack = lacking.length === 1 && !isMisled && lacking[0]?.putBack
  if (putBack) {
    const state = describeResult({ ...plan, dropped: [] })
    return {
      text: `${shownID(putBack)} was not begun, so it is pending again. ${state}`,
      covers: coverAll(plan),
    }
  }
  return catchUp(plan, Math.max(known, covered(plan, told)), isMisled, tool)
}

function showsChange(messages: readonly Message[]): (change: Change) => boolean {
  const byCall = new Map<string | undefined, Place[]>()
  for (const { place, planCalls } of messages) {
    for (const { id } of planCalls) byCall.get(id)?.push(place) ?? byCall.set(id, [place])
  }
  return ({ call, place }) => byCall.get(call)?.some((shown) => !place || isSamePlace(place, shown)) ?? false
}

/** The changes that an undo after `revision` took back, and that no redo has brought back. */
function undoneSince(changes: readonly Change[], revision: number): Change[] {
  const undone = undoneRevisions(changesAfter(changes, revision))
  return undone.size > 0 ? changes.filter((change) => undone.has(change.revision)) : []
}

/** Whether the model sees itself make a plan of which nothing is stored, as in the fork of a deleted session. */
function showsLostPlan({ changes }: Plan, present: Note[], messages: readonly Message[], tool: PlanTool): boolean {
  if (changes.length > 0 || present.some(({ covers }) => covers?.revision === 0)) return false
  const addsTasks = ({ input }: { input: unknown }) => /"(?:summary|content)":"[^"]/.test(JSON.stringify(input) ?? "")
  return messages.some(({ planCalls }) => planCalls.some((call) => call.tool === tool && addsTasks(call)))
}

/** A log's notes by the message that they follow. A log only grows, so each note is indexed once. */
const indexes = new WeakMap<readonly Note[], { length: number; after: Map<string | undefined, Note[]> }>()

/** The notes that are still in the conversation, at no cost for those that a compaction took away. */
export function presentNotes(notes: readonly Note[], messages: readonly Message[]): Note[] {
  if (notes.length === 0) return []
  const { length, after } = indexes.get(notes) ?? { length: 0, after: new Map<string | undefined, Note[]>() }
  for (const note of notes.slice(length)) after.set(note.after, [...(after.get(note.after) ?? []), note])
  indexes.set(notes, { length: notes.length, after })
  return messages.filter(({ id }) => after.has(id)).flatMap(({ id }) => after.get(id) ?? [])
}

/** The plan without the edits by people that the model has not been told of. */
export function seenByModel(plan: Plan, notes: readonly Note[]): readonly Task[] {
  return withoutEditsAfter(plan, covered(plan, notes))
}

function withoutEditsAfter(plan: Plan, known: number): readonly Task[] {
  const untold = inEffect(plan.changes, known).filter(byPerson)
  return untold.length
    ? rewrite(plan.changes, { by: "undo", reverts: untold.map(({ revision }) => revision) })
    : plan.tasks
}

/** Records that the model has seen the whole plan without a note. */
export function markTold(context: ContextLog, plan: Plan): void {
  if (!inEffect(plan.changes, covered(plan, context.read().told)).some(byPerson)) return
  context.add({ type: "note", at: Date.now(), text: "", covers: coverAll(plan) })
}

function coverAll({ changes }: Plan): Note["covers"] {
  const { revision = 0, at = "" } = changes.at(-1) ?? {}
  return { revision, at }
}

/** Finished work is counted and open work is listed, as far as a bounded size allows. */
export function brief(plan: Plan, tool: PlanTool, bytes = LIST_BYTES): string {
  const tasks = showingTaken(plan)
  const open = tasks.filter(isOpen)
  const above = ancestors(tasks, open)
  const lines = outline(tasks)
    .filter(({ task }) => isOpen(task) || above.has(task.id))
    .map((branch) => ({ task: branch.task, text: briefLine(branch) }))

  const rank = ({ task }: { task: Task }) => ["blocked", "in_progress"].indexOf(task.status)
  let room = bytes
  const fitting = new Set(
    lines
      .toSorted((a, b) => rank(b) - rank(a))
      .filter(({ text }) => {
        room -= Buffer.byteLength(text) + 1
        return room >= 0
      }),
  )
  const left = lines.filter((line) => isOpen(line.task) && !line.task.group && !fitting.has(line)).length
  const finished = withoutGroups(tasks)
    .filter((task) => !isOpen(task))
    .map(({ id }) => shownID(id))
  const howToRead = tool === "tasks" ? " Call tasks with {} to read them all." : ""
  const parts = [
    plan.file
      ? `${counts(tasks)} It is kept in ${clip(plain(plan.file.path), 200)}, which is ticked for you. ${plan.file.warning ?? ""}`.trim()
      : counts(tasks),
    ...lines.filter((line) => fitting.has(line)).map(({ text }) => text),
    left > 0 && `${count(left, "more open task")}.${howToRead}`,
    tool === "tasks" && finished.length > 0 && `Ids of finished tasks: ${some(finished.toReversed(), 12)}.`,
  ]
  return parts.filter(Boolean).join("\n")
}

/** A check is a command to run as it stands, so it is the summary that gives way. */
function briefLine({ task, depth }: Branch): string {
  const hasMore = task.check || task.note
  const summary = hasMore ? clip(task.summary, (LINE_BYTES * 2) / 3) : task.summary
  return clip(describeBranch({ task: { ...task, summary }, depth }), LINE_BYTES + Buffer.byteLength(task.check ?? ""))
}

/** The highest revision that these notes account for. A note from before the history was deleted accounts for none. */
function covered({ changes }: Plan, notes: readonly Note[]): number {
  const stands = ({ covers }: Note) =>
    covers && changes.findLast(({ revision }) => revision <= covers.revision)?.at === covers.at
  return notes.findLast(stands)?.covers?.revision ?? 0
}

function catchUp(plan: Plan, known: number, isMisled: boolean, tool: PlanTool): Advice {
  const seen = withoutEditsAfter(plan, known)
  const edit = diff(seen, plan.tasks)
  const covers = coverAll(plan)
  if (!edit && !isMisled && !plan.tasks.some(isOpen)) return { text: "", covers }
  const untold = inEffect(plan.changes, known).filter(byPerson)
  const cause = untold.every(({ by, mirrored }) => by === "outside" && mirrored)
    ? "The plan's file changed"
    : "The user edited the plan"
  // A worker is told its job once, by the list.
  const news =
    edit && !untold.every(({ job }) => job) ? `${cause}: ${clip(describeDiff(edit, byID(seen)), 600)}.\n` : ""
  return { text: `${news}Current plan: ${brief(plan, tool)}`, covers }
}

function remind(plan: Plan, notes: readonly Note[], messages: readonly Message[], tool: PlanTool): Advice | undefined {
  const noteAfter = new Map(notes.filter((note) => note.covers || note.reminder).map((note) => [note.after, note]))
  let rounds = 0
  let patience = FIRST_REMINDER
  for (const { id, fromModel, planCalls } of messages) {
    const note = noteAfter.get(id)
    if (fromModel) rounds++
    if (note || planCalls.length) {
      rounds = 0
      patience = note?.reminder ? patience * 2 : FIRST_REMINDER
    }
  }
  if (rounds < patience || !progress(freeTasks(plan)).workable) return undefined
  const text = `The plan has not changed in a while: ${counts(plan.tasks)} If it is out of date, update it with ${tool}.`
  return { text, reminder: true }
}
