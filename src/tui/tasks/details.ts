// All that is known of one task: below the tree for the selected one, and as a page of its own.
import { plain, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { duration } from "../../common/words.ts"
import { costText } from "../../ledger/words.ts"
import {
  checkOf,
  hasFailed,
  type PlanRows,
  shortName,
  shortNames,
  type TaskRow,
  whoseCheck,
} from "../../plan/present/row.ts"
import type { Size } from "../kit/draw.ts"
import { bold, cut, type Line, line, muted, toned, widthOf } from "../kit/line.ts"
import { clamp } from "../kit/viewport.ts"

interface Detail {
  name: string
  /** Nothing is shown for an empty text. Each item of a list starts a line. */
  text(row: TaskRow, plan: PlanRows): string | readonly string[] | undefined
}

const DETAILS: Detail[] = [
  { name: "Task", text: ({ task }) => task.summary },
  {
    name: "Depends on",
    text: ({ task }, { rows }) => task.depends_on?.map(shortNames(rows.map((row) => row.task))).join(", "),
  },
  {
    name: "Needed by",
    text: ({ task: { id } }, { rows }) =>
      rows.flatMap(({ task }) => (task.depends_on?.includes(id) ? shortName(task) : [])).join(", "),
  },
  { name: "Note", text: ({ task }) => task.note },
  { name: "Doubt", text: ({ doubts }) => doubts },
  { name: "Files", text: changedFiles },
  {
    name: "Check",
    text: (row) => checkOf(row) && `${spelledOutLine(checkOf(row) ?? "")}${whoseCheck(row)}`,
  },
  { name: "Old check", text: ({ check }) => check?.earlier },
  { name: "Last run", text: lastRun },
  { name: "Output", text: ({ check }) => check?.run?.output.split("\n").filter(Boolean) },
  { name: "Log", text: (row) => (hasFailed(row) ? row.check?.run?.outputFile : undefined) },
]

function changedFiles({ receipt }: TaskRow): string[] {
  if (!receipt) return []
  const { files, fileCount, shared, unseenChanges } = receipt
  const more = fileCount > files.length ? [`and ${fileCount - files.length} more`] : []
  return [
    [...files, ...more].join(", "),
    shared ? "Some of these may be another task's or session's." : "",
    unseenChanges ? "What commands changed is not known without snapshots." : "",
  ].filter(Boolean)
}

function lastRun({ task, check, standing }: TaskRow): string | undefined {
  if (check?.isRunning) return "running now"
  if (check?.flaw) return `it proves nothing: ${check.flaw}`
  if (!check?.run) return task.check && "never"
  const { at, ending, remark } = check.run
  const when = new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })
  return [`${ending}, ${when}`, remark, standing === "passed_earlier" && "not on the present code"]
    .filter(Boolean)
    .join("; ")
}

const NAME_COLUMNS = Math.max(...DETAILS.map(({ name }) => name.length)) + 2
const AREA_ROWS = { least: 6, most: 11 }
/** The area gives way where the tree would have fewer rows than this. */
const LEAST_TREE_ROWS = 5

/** Its height depends on the room alone, so that the tree above it stays still while the cursor moves. */
export function detailArea(row: TaskRow, plan: PlanRows, { columns, rows }: Size): Line[] {
  const height = clamp(Math.floor(rows * 0.4), AREA_ROWS.least, AREA_ROWS.most)
  if (rows - height < LEAST_TREE_ROWS) return []
  const room = height - 3
  const lines = detailLines(row, plan, columns, room + 1)
  const shown = Array.from({ length: room }, (_, index) => lines[index] ?? line())
  const rest = line(lines.length > room && muted(`${" ".repeat(NAME_COLUMNS)}… v shows the rest`))
  return [detailHeading(row, columns), ...shown, rest, line()]
}

export function detailHeading({ task, marker, spentMs, receipt }: TaskRow, columns: number): Line {
  const facts = [
    task.priority && `${task.priority} priority`,
    spentMs !== undefined && duration(spentMs),
    receipt && costText(receipt),
  ]
  const heading = line(
    muted("─ "),
    bold(plain(shortName(task))),
    toned(marker.tone, ` ${marker.words}`),
    ...facts.map((fact) => fact && muted(` · ${fact}`)),
  )
  const rule = " ".padEnd(columns - widthOf(heading), "─")
  return cut(line(...heading.pieces, muted(rule)), columns)
}

export function detailLines(row: TaskRow, plan: PlanRows, columns: number, most = Number.POSITIVE_INFINITY): Line[] {
  const lines: Line[] = []
  for (const { name, text } of DETAILS) {
    if (lines.length >= most) break
    const paragraphs = [text(row, plan) || []].flat().slice(0, most)
    const parts = paragraphs.flatMap((paragraph) => wrap(plain(paragraph), columns - NAME_COLUMNS, most))
    lines.push(...parts.map((part, index) => line(muted((index ? "" : name).padEnd(NAME_COLUMNS)), part)))
  }
  return lines
}
