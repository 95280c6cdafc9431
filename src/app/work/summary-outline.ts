// What a summary says, and in which order. The terminal, Markdown and the report only lay it out.

import { plain } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { clip, count, duration, some } from "../../common/words.ts"
import { costText, spendingTexts } from "../../ledger/words.ts"
import type { Standing } from "../../plan/model/task.ts"
import { type Marker, obstacle } from "../../plan/present/row.ts"
import type { Summary, TaskSummary } from "./summary.ts"

const MOST_FILES = 40
const LONGEST_ATTENTION = 500
const MOST_OWNERS = 4

/** Each text is one harmless line, in which `backticks` mark code. */
export interface Item {
  /** Only a task has one. */
  marker?: Marker
  /** A task's id, a file's path or a commit's hash. */
  name?: string
  text: string
  /** Figures, such as the cost. */
  aside?: string
  details?: string[]
}

export interface Section {
  title: string
  /** It must not be overlooked. */
  urgent?: boolean
  items: Item[]
}

/** The figures below the title. */
export function headline({ tasks, total, files, commits }: Summary): string[] {
  const counted = countedTasks(tasks)
  const done = counted.filter(({ row }) => row.task.status === "done")
  const having = (standing: Standing) => done.filter(({ row }) => row.standing === standing).length
  return [
    counted.length === 0 ? "no plan" : `${done.length} of ${count(counted.length, "task")} done`,
    done.length > 0 && `${having("proven") || "none"} proven`,
    having("passed_earlier") > 0 && `${having("passed_earlier")} passed earlier`,
    having("failing") > 0 && `${having("failing")} failing`,
    files.length > 0 && count(files.length, "file"),
    commits.length > 0 && count(commits.length, "commit"),
    costText(total),
    total.seconds >= 0.5 && `${duration(total.seconds * 1000)} of work`,
  ].filter((text) => typeof text === "string")
}

/** What needs a reviewer comes first. Empty sections are left out. */
export function sections(summary: Summary): Section[] {
  const { session, commits, unassigned, gaps } = summary
  const tasks = countedTasks(summary.tasks)
  const having = (...statuses: string[]) => tasks.filter(({ row }) => statuses.includes(row.task.status))
  // A heading is listed only for its check.
  const listed = summary.tasks.filter(({ row }) => !row.task.group || row.task.check)
  const standing = (wanted: Standing) => listed.filter(({ row }) => row.standing === wanted)
  const claimed = standing("claimed")
  const { attention } = session
  const outside = tasks.length > 0 ? spendingTexts(unassigned).join(" · ") : ""
  return [
    // A blocked task has its own section.
    {
      title: "Needs you",
      urgent: true,
      items:
        attention && attention.kind !== "blocked"
          ? [{ text: `${attention.kind}: ${spelledOutLine(clip(attention.text, LONGEST_ATTENTION))}` }]
          : [],
    },
    {
      title: "Doubts",
      urgent: true,
      items: listed.filter(({ doubts }) => doubts.length > 0).map(doubtItem),
    },
    { title: "Done, but its check fails", urgent: true, items: standing("failing").map(taskItem) },
    { title: "Done and proven", items: standing("proven").map(taskItem) },
    { title: "Done, and passed earlier", items: standing("passed_earlier").map(taskItem) },
    {
      title: "Done on the agent's word",
      items: claimed.filter(({ tickedByPerson }) => !tickedByPerson).map(taskItem),
    },
    {
      title: "Ticked by a person, or in a file",
      items: claimed.filter(({ tickedByPerson }) => tickedByPerson).map(taskItem),
    },
    { title: "Blocked", urgent: true, items: having("blocked").map(taskItem) },
    { title: "Still open", items: having("in_progress", "pending").map(taskItem) },
    { title: "Cancelled", items: having("cancelled").map(taskItem) },
    { title: "Files", items: fileItems(summary) },
    { title: "Commits", items: commits.map(({ hash, subject }) => ({ name: hash.slice(0, 7), text: plain(subject) })) },
    { title: "Spent outside these tasks", items: outside ? [{ text: outside }] : [] },
    { title: "Not known", items: gaps.map((gap) => ({ text: plain(gap) })) },
  ].filter(({ items }) => items.length > 0)
}

/** A heading of a plan file is no work of its own. */
function countedTasks(tasks: readonly TaskSummary[]): TaskSummary[] {
  return tasks.filter(({ row }) => !row.task.group)
}

function doubtItem({ row, doubts }: TaskSummary): Item {
  return { marker: row.marker, name: plain(row.task.id), text: plain(row.task.summary), details: doubts.map(plain) }
}

function taskItem(summary: TaskSummary): Item {
  const { row, files, shared, doubts, takenOut } = summary
  const { id, status, note } = row.task
  const details = [
    status === "in_progress" && "in progress",
    status === "blocked" ? (note ?? "no reason was given") : note && `note: ${note}`,
    status === "pending" && row.waitsFor.length > 0 && obstacle(row),
    checkText(summary),
    takenOut && `took ${count(takenOut.lines, "line")} out of earlier tests: ${some(takenOut.files, MOST_OWNERS)}`,
    shared && "some of its files may be another task's",
    doubts.length > 0 && `see the ${doubts.length === 1 ? "doubt" : "doubts"} above`,
  ]
  return {
    marker: row.marker,
    name: plain(id),
    text: plain(row.task.summary),
    aside: [...spendingTexts(summary), ...(files.length > 0 ? [count(files.length, "file")] : [])].join(" · "),
    details: details.flatMap((text) => (text ? plain(text) : [])),
  }
}

function checkText({ row, proof }: TaskSummary): string | undefined {
  const { standing, check } = row
  const whose = check?.byPerson ? "your" : "the agent's"
  if (!proof?.check || proof.flaw) return check?.flaw && `\`${check.command}\` proves nothing: ${check.flaw}`
  if (!proof.run || !check?.run)
    return standing ? `${whose} check \`${proof.check}\` has not been run on this work` : undefined
  const { ending, remark, passed } = check.run
  const shown = `${whose} check \`${standing === "proven" ? proof.check : proof.run.command}\` ${ending}`
  const counted = remark ? ` (${remark})` : ""
  if (standing === "proven") return `${shown} on the present code${counted}`
  if (!passed) return shown + counted
  return `${shown} earlier${counted}${proof.changedSince ? "; the code has changed since" : ""}`
}

function fileItems({ files, tasks }: Summary): Item[] {
  const owners = new Map<string, string[]>(files.map((path) => [path, []]))
  for (const { row, files } of tasks) for (const path of files) owners.get(path)?.push(plain(row.task.id))
  const items = [...owners]
    .slice(0, MOST_FILES)
    .map(([path, ids]) => ({ name: plain(path), text: some(ids, MOST_OWNERS) }))
  const more = files.length - items.length
  return more > 0 ? [...items, { text: `and ${more} more` }] : items
}
