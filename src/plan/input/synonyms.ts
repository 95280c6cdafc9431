// The words that models, people and other tools use for ours.
import { vocabulary } from "../../common/loose.ts"
import { INPUT_FIELDS, type OptionalField, type Priority } from "../model/fields.ts"
import type { Status } from "../model/task.ts"

const statusByWord = vocabulary<Status>({
  pending: "todo open new not-started unstarted queued planned backlog ready next upcoming incomplete not-done 待办",
  in_progress: "doing active started running working wip ongoing current underway progress in-process executing 进行中",
  blocked: "failed failing fail failure error errored stuck waiting on-hold hold paused stalled needs-input 阻塞",
  done: "complete completed finished finish resolved closed fixed success successful succeeded passed ok checked 完成 已完成",
  cancelled:
    "canceled cancel skipped skip dropped abandoned aborted obsolete wont-do wont-fix not-needed deleted removed",
})

const statusByMark = new Map<string, Status>([
  ["", "pending"],
  ["~", "in_progress"],
  ["/", "in_progress"],
  [">", "in_progress"],
  ["!", "blocked"],
  ["x", "done"],
  ["√", "done"],
  ["✓", "done"],
  ["✔", "done"],
  ["✅", "done"],
  ["-", "cancelled"],
])

/** The status for a word, or for a checkbox such as `[x]`. */
export function statusFor(word: string): Status | undefined {
  return statusByWord(word) ?? statusByMark.get(word.replace(/[[\]\s]|\ufe0f/g, "").toLowerCase())
}

export const priorityFor = vocabulary<Priority>({
  high: "highest urgent critical important p0 p1",
  medium: "med mid normal moderate p2",
  low: "lowest minor trivial p3",
})

const optionalFields = Object.fromEntries(INPUT_FIELDS.map(([name, { synonyms = "" }]) => [name, synonyms]))

export const fieldFor = vocabulary({
  id: "task-id key",
  parent_id: "parent parent-task parent-task-id",
  status: "state",
  summary: "title content text name task subject label step todo",
  // The summary if there is none, else the note.
  description: "desc",
  ...(optionalFields as Record<OptionalField, string>),
  children: "subtasks tasks steps items",
  checked: "done completed complete is-done",
  clear: "unset",
})

export const actionFor = vocabulary({
  tasks: "todos todo-list task-list items list plan steps",
  update: "updates changes patch edit edits",
  open: "",
  add: "",
  remove: "removes remove-ids delete deletes",
  done: "",
})
