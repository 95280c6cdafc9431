// What an account says, and in which order. The terminal, Markdown and the report only lay it out.

import { groupBy } from "../../common/group-by.ts"
import { plain } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { clip, count, duration, some } from "../../common/words.ts"
import { costText, spendingTexts } from "../../ledger/words.ts"
import type { Standing } from "../../plan/model/task.ts"
import { type Marker, obstacle } from "../../plan/present/row.ts"
import { shortID } from "../../sessions/session.ts"
import type { Account } from "./account.ts"
import type { AccountTask } from "./tasks.ts"

const LONGEST_ATTENTION = 500
const MOST_NAMED = 4
/** What this many tasks of a section have in common is said once. */
const FEWEST_ALIKE = 3

/** Each text is one harmless line, in which `backticks` mark code. */
export interface Item {
  /** Only a task has one. */
  marker?: Marker
  /** A task's id, a file's path, a commit's hash or the end of a session's id. */
  name?: string
  text: string
  /** Figures, such as the cost. */
  aside?: string
  /** The ends of the ids of the sessions that worked on a task, where the plan had several. */
  by?: string
  details?: string[]
}

export interface Section {
  title: string
  /** An `urgent` one must not be overlooked. The other kinds are for reference, and are folded when long. `paths` lie outside. */
  kind?: "urgent" | "files" | "paths" | "commits" | "sessions"
  items: Item[]
  /** What holds for several of the items. */
  remarks?: string[]
}

/** Applied to whatever people and agents wrote, before it is cut or escaped. */
export type Censor = (text: string) => string

/** The figures below the title. */
export function headline({ tasks, total, files, commits }: Account): string[] {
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

/** What a reviewer must act on comes first. Each task is in one section, and empty sections are left out. */
export function sections(account: Account, censor: Censor = (text) => text): Section[] {
  const tasks = countedTasks(account.tasks)
  const having = (...statuses: string[]) => tasks.filter(({ row }) => statuses.includes(row.task.status))
  // A heading is listed only for its check.
  const listed = account.tasks.filter(({ row }) => !row.task.group || row.task.check)
  const standing = (wanted: Standing) => listed.filter(({ row }) => row.standing === wanted)
  const claimed = (byPerson: boolean) => standing("claimed").filter(({ tickedByPerson }) => tickedByPerson === byPerson)
  const list = (own: AccountTask[]) => withRemarks(own.map((task) => taskItem(task, account)))
  const unassigned = tasks.length > 0 ? spendingTexts(account.unassigned).join(" · ") : ""
  const all: Section[] = [
    { title: "Needs you", kind: "urgent", items: attentionItems(account, censor) },
    { title: "Done, but its check fails", kind: "urgent", ...list(standing("failing")) },
    { title: "Blocked", kind: "urgent", ...list(having("blocked")) },
    { title: "Doubts", kind: "urgent", items: doubtItems(listed) },
    { title: "Still open", ...list(having("in_progress", "pending")) },
    { title: "Done and proven", ...list(standing("proven")) },
    { title: "Done, and passed earlier", ...list(standing("passed_earlier")) },
    { title: "Done on the agent's word", ...list(claimed(false)) },
    { title: "Ticked by a person, or in a file", ...list(claimed(true)) },
    { title: "Cancelled", ...list(having("cancelled")) },
    { title: "Files", kind: "files", items: fileItems(account) },
    { title: "Written outside the worktree", kind: "paths", items: outsideItems(account) },
    { title: "Commits", kind: "commits", items: commitItems(account) },
    { title: "Sessions", kind: "sessions", items: isOneSessions(account) ? [] : sessionItems(account) },
    { title: "Spent outside these tasks", items: unassigned ? [{ text: unassigned }] : [] },
    { title: "Not known", items: account.gaps.map((text) => ({ text })) },
  ]
  return all.filter(({ items }) => items.length > 0).map((section) => harmless(section, censor))
}

/** Then the account is headed by that session's title and state. */
export function isOneSessions({ file, sessions }: Account): boolean {
  return file === undefined && sessions.length === 1
}

/** A heading of a plan file is no work of its own. */
export function countedTasks(tasks: readonly AccountTask[]): AccountTask[] {
  return tasks.filter(({ row }) => !row.task.group)
}

function harmless({ items, remarks, ...section }: Section, censor: Censor): Section {
  const line = (text: string) => plain(censor(text))
  const cleaned = items.map(({ name, text, by, details, ...item }) => ({
    ...item,
    name: name && line(name),
    text: line(text),
    by: by && plain(by),
    details: details?.map(line),
  }))
  return { ...section, items: cleaned, remarks: remarks?.map(line) }
}

/** A blocked task has its own section, and where an earlier session stopped, a later one has gone on. */
function attentionItems({ sessions }: Account, censor: Censor): Item[] {
  const latest = Math.max(...sessions.map(({ updatedAt }) => Date.parse(updatedAt)))
  return sessions.flatMap(({ id, session, updatedAt }) => {
    const { attention, state } = session ?? {}
    if (!attention || attention.kind === "blocked" || (state === "idle" && Date.parse(updatedAt) < latest)) return []
    const text = `${attention.kind}: ${spelledOutLine(clip(censor(attention.text), LONGEST_ATTENTION))}`
    return { text, ...(sessions.length > 1 && { name: shortID(id) }) }
  })
}

function doubtItems(tasks: readonly AccountTask[]): Item[] {
  const all = tasks.flatMap(({ row, doubts }) => doubts.map((text) => ({ id: row.task.id, text })))
  return [...groupBy(all, ({ text }) => text)].map(([text, own]) => ({
    name: own.map(({ id }) => id).join(", "),
    text,
  }))
}

function taskItem(task: AccountTask, { sessions }: Account): Item {
  const { row, files, shared, doubts, takenOut, isDoneElsewhere } = task
  const { id, status, note, summary } = row.task
  const details = [
    status === "in_progress" && "in progress",
    isDoneElsewhere && "a session has finished it, but its tick is not here",
    status === "blocked" ? (note ?? "no reason was given") : note && `note: ${note}`,
    status === "pending" && row.waitsFor.length > 0 && obstacle(row),
    checkText(task),
    takenOut && `took ${count(takenOut.lines, "line")} out of earlier tests: ${some(takenOut.files, MOST_NAMED)}`,
    shared && "some of its files may be another task's or session's",
    doubts.length > 0 && `see ${doubts.length === 1 ? "its doubt" : "its doubts"}`,
  ]
  return {
    marker: row.marker,
    name: id,
    text: summary,
    aside: [...spendingTexts(task), ...(files.length > 0 ? [count(files.length, "file")] : [])].join(" · "),
    by: sessions.length > 1 ? some(task.sessions.map(shortID), 2) : undefined,
    details: details.flatMap((text) => text || []),
  }
}

function withRemarks(items: readonly Item[]): Pick<Section, "items" | "remarks"> {
  const said = items.flatMap(({ name = "", details = [] }) => details.map((text) => ({ name, text })))
  const common = new Map([...groupBy(said, ({ text }) => text)].filter(([, own]) => own.length >= FEWEST_ALIKE))
  return {
    items: items.map((item) => ({ ...item, details: item.details?.filter((text) => !common.has(text)) })),
    remarks: [...common].map(
      ([text, own]) => `${own.length === items.length ? "Each" : own.map(({ name }) => name).join(", ")}: ${text}`,
    ),
  }
}

function checkText({ row, proof }: AccountTask): string | undefined {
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

/** For each of the account's files, the ids of the tasks that changed it. */
export function fileOwners({ files, tasks }: Account): Map<string, string[]> {
  const owners = new Map<string, string[]>(files.map((path) => [path, []]))
  for (const { row, files } of tasks) for (const path of files) owners.get(path)?.push(row.task.id)
  return owners
}

function outsideItems({ parts }: Account): Item[] {
  const written = parts.flatMap(({ steps }) => steps.flatMap(({ outside = [] }) => outside))
  return [...groupBy(written, ({ path }) => path)].map(([name, own]) => {
    const ids = new Set(own.flatMap(({ tasks }) => tasks).filter(Boolean))
    return { name, text: some([...ids], MOST_NAMED) }
  })
}

function fileItems(account: Account): Item[] {
  return [...fileOwners(account)].map(([name, ids]) => ({ name, text: some(ids, MOST_NAMED) }))
}

function commitItems({ commits }: Account): Item[] {
  return commits.map(({ hash, subject, tasks = [] }) => ({
    name: hash.slice(0, 7),
    text: subject,
    aside: some(tasks, MOST_NAMED),
  }))
}

function sessionItems({ sessions, tasks }: Account): Item[] {
  const work = groupBy(
    tasks.flatMap(({ row, sessions }) => sessions.map((sessionID) => ({ sessionID, id: row.task.id }))),
    ({ sessionID }) => sessionID,
  )
  return sessions.map(({ id, title, session, spent }) => {
    const state = session ? session.state !== "idle" && session.state : "deleted"
    const figures = [...spendingTexts(spent), count(work.get(id)?.length ?? 0, "task"), state || []]
    return { name: shortID(id), text: title || "(untitled)", aside: figures.flat().join(" · ") }
  })
}
