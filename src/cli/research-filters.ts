// Which notebook `logbook research` and `logbook report` look at.
import { existsSync, statSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { type Command, Option } from "commander"
import { readNotebook } from "../app/research/load.ts"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { type Project, projectOf } from "../common/project.ts"
import { count, some } from "../common/words.ts"
import type { Better } from "../research/journal/event.ts"
import { journalFolder, notebookDirectory, shelvesOf } from "../research/journal/paths.ts"
import { keepJournals } from "../research/journal/spares.ts"
import { type Notebook, rankedMetrics } from "../research/notebook/notebook.ts"
import { ofMetric, ofSession } from "../research/notebook/select.ts"
import { warn } from "./output.ts"
import { resolveSessionID } from "./session-arg.ts"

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
    .option("--session <session>", "only this session: a unique part of its id or title, or . for the latest")
    .option("--metric <key>", "only this metric")
    .addOption(new Option("--better <direction>", "which way the metric improves").choices(["lower", "higher"]))
}

export interface Opened {
  /** Where the command looks: `--dir`, or where it runs. */
  cwd: string
  /** The directory that holds the journals' folder. */
  directory: string
  /** What the filters leave of the project's notebook. */
  notebook: Notebook
  sessionID?: string
}

export async function openNotebook(
  { dir, session, metric: named, better }: Filters,
  { masked = false } = {},
): Promise<Opened> {
  const cwd = projectDirectory(dir)
  await putBackJournals(projectOf(cwd))
  const whole = readNotebook(cwd, { masked })
  warnOfSkipped(whole)
  const sessionID = session === undefined ? undefined : await sessionNamed(whole, session, cwd)
  const part = sessionID === undefined ? whole : ofSession(whole, sessionID)
  const metric = named ?? (better && soleMetric(part))
  const notebook = metric === undefined ? part : ofMetric(part, metric, better)
  return { cwd, directory: notebookDirectory(projectOf(cwd)), notebook, sessionID }
}

/** Only where journals have spares already. If that fails, as in a read-only project, the spares are read. */
async function putBackJournals(project: Project): Promise<void> {
  const shelves = shelvesOf(project)
  if (shelves && existsSync(shelves.spares)) await keepJournals(project).catch(() => {})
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

/** The journals come first: OpenCode's database lacks a session that was deleted, or ran on another machine. */
async function sessionNamed({ sessions }: Notebook, part: string, cwd: string): Promise<string> {
  if (sessions.has(part)) return part
  const all = [...sessions.keys()].reverse()
  const [match, ...others] = all.filter((id) => part !== "." && id.includes(part))
  if (match && others.length === 0) return match
  if (match) throw new Refusal(`${quote(part)} fits ${some([match, ...others], MOST_LISTED)}. Give more of the id.`)
  return resolveSessionID(part, { cwd }).catch((error) => {
    if (!(error instanceof Refusal) || all.length === 0) throw error
    throw new Refusal(
      `${error.message}\nNo session with such an id has findings here. These have: ${some(all, MOST_LISTED)}.`,
    )
  })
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
