// Which notebook `logbook research` and `logbook report` look at.
import { existsSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { type Command, Option } from "commander"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { projectOf } from "../common/project.ts"
import { count, some } from "../common/words.ts"
import type { Better } from "../research/journal/event.ts"
import { journalFolder, notebookDirectory } from "../research/journal/places.ts"
import { readNotebook } from "../research/notebook/load.ts"
import { type Notebook, rankedMetrics } from "../research/notebook/notebook.ts"
import { ofMetric, ofSession } from "../research/notebook/select.ts"
import { warn } from "./output.ts"

const MOST_LISTED = 10

export interface Filters {
  dir?: string
  session?: string
  metric?: string
  better?: Better
}

export function withFilters(command: Command): Command {
  return command
    .option("--dir <dir>", "the project (default: the one you are in)")
    .option("--session <session>", "only this session: an id or a unique part of one")
    .option("--metric <key>", "only this metric")
    .addOption(new Option("--better <direction>", "which way the metric improves").choices(["lower", "higher"]))
}

export function openNotebook(filters: Filters): { directory: string; notebook: Notebook } {
  const start = projectDirectory(filters.dir)
  const directory = notebookDirectory(projectOf(start))
  const notebook = readNotebook(start)
  warnOfSkipped(notebook)
  return { directory, notebook: filtered(notebook, filters) }
}

export function filtered(whole: Notebook, { session, metric: named, better }: Filters): Notebook {
  const notebook = session === undefined ? whole : ofSession(whole, sessionNamed(whole, session))
  const metric = named ?? (better && soleMetric(notebook))
  return metric === undefined ? notebook : ofMetric(notebook, metric, better)
}

/** The folder that `--dir` names, or else the one that the command runs in. */
export function projectDirectory(dir: string | undefined): string {
  return dir === undefined ? folderWithJournals(process.cwd()) : existingFolder(dir)
}

/** Outside git nothing marks a project's top, so the nearest folder with journals is taken for it. */
function folderWithJournals(start: string): string {
  if (projectOf(start).git) return start
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(journalFolder(folder))) return folder
    if (dirname(folder) === folder) return start
  }
}

export function existingFolder(path: string): string {
  const folder = resolve(path)
  if (existsSync(folder) && statSync(folder).isDirectory()) return folder
  throw new Refusal(`${folder} is not a folder. Give --dir the project's directory.`)
}

function sessionNamed({ sessions }: Notebook, part: string): string {
  if (sessions.has(part)) return part
  const all = [...sessions.keys()].reverse()
  const [match, ...others] = all.filter((id) => id.includes(part))
  if (match && others.length === 0) return match
  if (match) throw new Refusal(`${quote(part)} fits ${some([match, ...others], MOST_LISTED)}. Give more of the id.`)
  const known = all.length ? `These have: ${some(all, MOST_LISTED)}.` : "Give --dir the session's directory."
  throw new Refusal(`No session like ${quote(part)} has findings in this project. ${known}`)
}

function soleMetric(notebook: Notebook): string {
  const labels = rankedMetrics(notebook).map(({ label }) => label)
  if (labels.length === 1 && labels[0] !== undefined) return labels[0]
  throw new Refusal(`--better needs --metric. The metrics are: ${some(labels, MOST_LISTED) || "none yet"}.`)
}

function warnOfSkipped({ skipped }: Notebook): void {
  if (skipped.count === 0) return
  const listed = skipped.first.slice(0, MOST_LISTED)
  const places = listed.map(({ file, line, reason }) => `\n  ${file}${line ? `:${line}` : ""}: ${reason}`)
  const more = skipped.count > listed.length ? `\n  and ${skipped.count - listed.length} more` : ""
  warn(`Skipped ${count(skipped.count, "unreadable line")}:${places.join("")}${more}`)
}
