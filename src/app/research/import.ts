// Brings another tool's log of experiments into the project's notebook, as a journal of its own that mirrors the log.
import { existsSync, readFileSync, statSync } from "node:fs"
import { basename, join } from "node:path"
import { fileError, Refusal } from "../../common/errors.ts"
import { namesIn, readText, realPath } from "../../common/files.ts"
import { LineReader } from "../../common/lines.ts"
import { lockFile } from "../../common/lock.ts"
import { asText, isFields } from "../../common/loose.ts"
import { type Project, projectOf } from "../../common/project.ts"
import { clip } from "../../common/words.ts"
import { journalEvents, type KeyedSeries, shortHash, withKeys } from "../../research/import/journal-lines.ts"
import type { Choice, ForeignLog } from "../../research/import/log.ts"
import { readForeignLog } from "../../research/import/read.ts"
import { append, type JournalLine, stamped } from "../../research/journal/append.ts"
import { EVENT_BYTES } from "../../research/journal/event.ts"
import { journalFile, journalFolder, notebookDirectory } from "../../research/journal/paths.ts"
import { keepJournals } from "../../research/journal/spares.ts"

const MOST_MEGABYTES = 16
/** Where pi-autoresearch 1.6 keeps its log, and where earlier versions did. */
const PI_LOGS = [".auto/log.jsonl", "autoresearch.jsonl"]
const IMPORT_JOURNAL = /^import-[0-9a-f]+\.jsonl$/

export interface Imported extends ForeignLog {
  /** How many of the log's runs the notebook did not have. */
  added: number
  /** The journal that was written. Absent if nothing changed. */
  journal?: string
}

/** The journal of an earlier import: its runs' keys, each with its time. */
interface EarlierImport {
  sessionID: string
  times: Map<string, number>
  /** A hash of the path that it was first imported from. */
  source?: string
}

/** The file to import. pi-autoresearch's log is found under either of its names, whichever was `given`. */
export function logFile(directory: string, given: string | undefined): string {
  const name = PI_LOGS.find((each) => given?.endsWith(each))
  if (given !== undefined && (!name || existsSync(given))) return given
  const folders = given && name ? [given.slice(0, -name.length)] : [directory, projectOf(directory).worktree]
  const found = folders.flatMap((folder) => PI_LOGS.map((each) => join(folder, each))).find(existsSync) ?? given
  if (!found) throw new Refusal(`${directory} has no ${PI_LOGS.join(" or ")}. Name the file to import.`)
  return found
}

/** `file` may be a pipe. Nothing is written unless the whole log can be taken. */
export async function importResearch(directory: string, file: string, choice: Choice): Promise<Imported> {
  const project = projectOf(directory)
  const { log, savedAt, source } = readLog(file, choice)
  await keepJournals(project)
  const series = withKeys(log.series)
  const keys = new Set(series.flatMap(({ runs }) => runs.map(({ key }) => key)))

  const earlier = earlierImports(project)
  const own = earlier.find((each) => isOfLog(each, keys, source))
  const elsewhere = new Set(earlier.flatMap((each) => (each === own ? [] : [...each.times.keys()])))
  const added = [...keys].filter((key) => !elsewhere.has(key) && !own?.times.has(key)).length
  if (!own && added === 0) return { ...log, added }

  const sessionID = own?.sessionID ?? `import-${shortHash([...keys])}`
  const events = journalEvents(without(series, elsewhere), ({ key, at }) =>
    Math.min(own?.times.get(key) ?? at ?? savedAt, Date.now()),
  )
  const lines = events.map(({ at, event }) => ({
    ...stamped(sessionID, "agent", event, at),
    import_source: own ? own.source : source,
  }))
  const journal = await saveJournal(project, sessionID, lines)
  await keepJournals(project)
  return { ...log, added, journal }
}

/**
 * A log that has all of an import's runs is that log, grown. So is the same file with most of them and no fewer in all:
 * the others were corrected. A file that starts afresh from the same baseline is another log.
 */
function isOfLog({ times, source }: EarlierImport, keys: ReadonlySet<string>, logSource: string | undefined): boolean {
  const kept = [...times.keys()].filter((key) => keys.has(key)).length
  const isSameFile = source !== undefined && source === logSource
  return kept === times.size || (isSameFile && kept > times.size / 2 && keys.size >= times.size)
}

function readLog(file: string, choice: Choice): { log: ForeignLog; savedAt: number; source?: string } {
  try {
    const text = readText(file, MOST_MEGABYTES)
    if (text === undefined) throw new Refusal(`It is over ${MOST_MEGABYTES} MB. Split it, or keep its latest runs.`)
    const stats = statSync(file)
    const source = stats.isFile() ? shortHash(realPath(file)) : undefined
    return { log: readForeignLog(text, choice), savedAt: stats.mtimeMs, source }
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(`Cannot import ${file}. ${error.message}`)
      : fileError(`read ${file}`, error)
  }
}

function earlierImports(project: Project): EarlierImport[] {
  const directory = notebookDirectory(project)
  const names = namesIn(journalFolder(directory)).filter((name) => IMPORT_JOURNAL.test(name))
  return names.flatMap((name) => {
    const sessionID = basename(name, ".jsonl")
    const file = journalFile(directory, sessionID)
    const times = new Map<string, number>()
    let source: string | undefined
    const line = (value: unknown) => {
      if (isFields(value)) source ??= asText(value.import_source)
      const time = isFields(value) ? Date.parse(String(value.ts)) : Number.NaN
      if (isFields(value) && typeof value.import_key === "string" && time > 0) times.set(value.import_key, time)
    }
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) new LineReader(file, { line, reset() {} }).read()
    return times.size > 0 ? [{ sessionID, times, source }] : []
  })
}

function without(series: readonly KeyedSeries[], keys: ReadonlySet<string>): KeyedSeries[] {
  return series.map((each) => {
    const runs = each.runs.filter(({ key }) => !keys.has(key))
    return { ...each, runs, continued: runs[0] !== each.runs[0] }
  })
}

/** Returns the file, unless it held just these lines already. */
async function saveJournal(project: Project, sessionID: string, lines: JournalLine[]): Promise<string | undefined> {
  const texts = lines.map((line) => `${JSON.stringify(line)}\n`)
  const long = texts.find((text) => Buffer.byteLength(text) > EVENT_BYTES)
  if (long) {
    const name = clip(JSON.parse(long).name ?? "", 60)
    throw new Refusal(`The run "${name}" is over ${EVENT_BYTES / 1024} kB. Shorten it. Nothing was imported.`)
  }
  const content = texts.join("")
  const file = journalFile(notebookDirectory(project), sessionID)
  append(project, sessionID, []) // Makes the folder, and refuses one that leads out of the project.
  using lock = await lockFile(file)
  if (readFileSync(file, "utf8") === content) return undefined
  await lock.replace(content, statSync(file).mode)
  return file
}
