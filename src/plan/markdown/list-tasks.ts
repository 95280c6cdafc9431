// Decides which of a file's entries are tasks, as their author means them. In a file with boxes, a box is a task, the
// bullets below it are its note, and a heading or bullet above boxes is a group. Without boxes, every item is a task.
import { groupIDSource } from "../model/groups.ts"
import { idSource, patched, type Status, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { boxesAmong, markWarnings, readMarks } from "./boxes.ts"
import { joinChecks, readCheck } from "./check-items.ts"
import { readItemText } from "./checklist.ts"
import { droppedDependencies, StatedDependencies } from "./dependencies.ts"
import type { OutlineEntry } from "./entries.ts"
import { unescapeText } from "./inline.ts"
import { type Commented, isMarkedParallel, splitComment, splitID } from "./labels.ts"
import { findBox } from "./marks.ts"
import { type Reading, requireRoom, type Spot, shortened } from "./reading.ts"

interface Item extends Commented, Pick<Spot, "idIn"> {
  entry: OutlineEntry
  id: string
  status: Status
  summary: string
  notes: string[]
  commands: string[]
}

/** The command of each entry that is a `check:` item. */
type Checks = ReadonlyMap<OutlineEntry, string | undefined>

export function readListTasks(entries: readonly OutlineEntry[], lines: readonly string[]): Reading {
  readMarks(entries)
  const checks = new Map(entries.map((entry) => [entry, readCheck(entry, lines)]))
  const items = chooseItems(entries, checks)
  requireRoom([...items.values()])
  addDetails(entries, items, checks)
  giveIDs([...items.values()])

  const stated = new StatedDependencies([...items.values()].flatMap(({ id, idIn }) => (idIn === "text" ? id : [])))
  const warnings = markWarnings(entries, new Set(items.keys()))
  const tasks = new Map<string, Task>()
  const spots = new Map<string, Spot>()
  for (const item of items.values()) {
    const { entry, notes, commands, idIn, ...fields } = item
    const note = shortened(notes.filter(Boolean).join("; "))
    const summary = shortened(fields.summary)
    const { known, missing } = stated.in(idIn === "comment" ? "" : [fields.summary, ...notes].join("; "))
    for (const dependency of missing) warnings.push({ kind: "missing", line: entry.line, id: fields.id, dependency })
    const around = itemAbove(entry, items)
    const parent_id = numberedParent(item, around, tasks) ?? around?.id
    const depends_on = fields.depends_on ?? known
    const parallel = isMarkedParallel(entry.text) || fields.parallel
    const details = { summary, note, depends_on, check: joinChecks(commands), parent_id, parallel }
    tasks.set(fields.id, patched(undefined, { ...fields, ...details }))
    const { line, lastLine, mark } = entry
    // The entry was read from a cleaned line, so the box is looked for again.
    const box = mark && !fields.group ? findBox(lines[line] ?? "") : undefined
    spots.set(fields.id, {
      line,
      lastLine,
      idIn,
      mark: box && { ...box.mark, status: mark?.status ?? box.mark.status, line, column: box.markAt },
    })
  }
  const repaired = repairTree([...tasks.values()])
  const dropped = droppedDependencies([...tasks.values()], repaired, spots)
  return { tasks: repaired, warnings: [...warnings, ...dropped], spots }
}

function chooseItems(entries: readonly OutlineEntry[], checks: Checks): Map<OutlineEntry, Item> {
  const boxes = boxesAmong(entries)
  const isTask = (entry: OutlineEntry) => (boxes.size ? boxes.has(entry) : !entry.level && !checks.get(entry))
  const checked = checkedHeadings(
    entries.filter((entry) => !isTask(entry) && checks.get(entry)),
    entries.filter(isTask),
  )
  const groups = new Set([...groupsAbove(boxes), ...checked])
  const items = new Map<OutlineEntry, Item>()
  for (const entry of entries) {
    const { rest, fields } = splitComment(entry.text)
    const group = groups.has(entry) || fields.group
    if (!group && !isTask(entry)) continue
    const { status, summary } = readItemText({ mark: entry.mark, text: rest })
    if (!summary) continue
    items.set(entry, { ...fields, entry, id: fields.id ?? "", status, summary, group, notes: [], commands: [] })
  }
  return items
}

/** The headings and bullets above boxes. One above all of them is left out if it is the title, or only wraps others. */
function groupsAbove(boxes: ReadonlySet<OutlineEntry>): Set<OutlineEntry> {
  const held = new Map<OutlineEntry, number>()
  const direct = new Set<OutlineEntry | undefined>()
  for (const box of boxes) {
    direct.add(box.parent)
    for (const entry of ancestry(box)) held.set(entry, (held.get(entry) ?? 0) + 1)
  }
  const isGroup = (entry: OutlineEntry) => {
    if (!entry.level) return ![entry, ...ancestry(entry)].some((each) => boxes.has(each))
    return held.get(entry) !== boxes.size || (entry.level > 1 && direct.has(entry))
  }
  return new Set([...held.keys()].filter(isGroup))
}

/** The nearest heading with tasks above each check that is no task's. Even a title is a group if it has a check. */
function checkedHeadings(checks: readonly OutlineEntry[], tasks: readonly OutlineEntry[]): OutlineEntry[] {
  if (checks.length === 0) return []
  const holders = new Set([...tasks, ...tasks.flatMap(ancestry)])
  return checks
    .flatMap((check) => ancestry(check).find((above) => holders.has(above)) ?? [])
    .filter(({ level }) => level)
}

function addDetails(entries: readonly OutlineEntry[], items: ReadonlyMap<OutlineEntry, Item>, checks: Checks): void {
  for (const entry of entries) {
    const own = items.get(entry)
    own?.notes.push(unescapeText(entry.note.join(" ")))
    if (own || entry.level) continue
    const check = checks.get(entry)
    const owner = itemAbove(entry, items) ?? (check ? outermostBefore(entry, items) : undefined)
    if (check) owner?.commands.push(check)
    const words = check ? entry.note : [entry.text, ...entry.note]
    if (!owner?.entry.level) owner?.notes.push(unescapeText(words.join(" ")))
  }
}

/** A check below nothing belongs to what it follows. One that comes first is about everything, so it runs last. */
function outermostBefore({ line }: OutlineEntry, items: ReadonlyMap<OutlineEntry, Item>): Item | undefined {
  const outermost = [...items.values()].filter(({ entry }) => !itemAbove(entry, items))
  return outermost.findLast(({ entry }) => entry.line < line) ?? outermost.at(-1)
}

/** A summary may start with what looks like an id, so those count only where most tasks have one. */
function giveIDs(items: readonly Item[]): void {
  const tasks = items.filter(({ group, id }) => !group && !id)
  const leading = tasks.flatMap(({ summary }) => splitID(summary)?.id ?? [])
  const isNumbered = leading.length > tasks.length / 2 || leading.some((id) => /^T\d{3}/.test(id))
  const taken = new Set<string>()
  // Where a heading and a task have the same number, the task keeps it.
  const rank = ({ id, group }: Item) => (id ? 0 : group ? 2 : 1)
  for (const item of items.toSorted((a, b) => rank(a) - rank(b))) {
    const leads = isNumbered && !item.id ? splitID(item.summary) : undefined
    const id = item.id || leads?.id
    item.id = ""
    if (!id || taken.has(id)) continue
    taken.add(id)
    Object.assign(item, leads ? { id, summary: leads.rest, idIn: "text" } : { id, idIn: "comment" })
  }
  const [freshTask, freshGroup] = [idSource(taken), groupIDSource(taken)]
  for (const item of items) item.id ||= item.group ? freshGroup() : freshTask()
}

/** 2.1 goes below 2 or 2.0, if that is an earlier task of the same section. */
function numberedParent(
  { id, idIn }: Item,
  around: Item | undefined,
  earlier: ReadonlyMap<string, Task>,
): string | undefined {
  const stem = idIn === "text" && (!around || around.group) ? /^(.+)\.\w+$/.exec(id)?.[1] : undefined
  const parent = stem ? (earlier.get(stem) ?? earlier.get(`${stem}.0`)) : undefined
  let section = parent
  while (section && !section.group) section = earlier.get(section.parent_id ?? "")
  return section?.id === around?.id ? parent?.id : undefined
}

function itemAbove(entry: OutlineEntry, items: ReadonlyMap<OutlineEntry, Item>): Item | undefined {
  return ancestry(entry).flatMap((above) => items.get(above) ?? [])[0]
}

function ancestry({ parent }: OutlineEntry): OutlineEntry[] {
  return parent ? [parent, ...ancestry(parent)] : []
}
