// Each journal has a spare in the git folder, where no command on a work tree reaches. A spare is a hard link, so it
// takes no room and has every line the moment it is appended, by whatever program.
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { errorCode } from "../../common/errors.ts"
import { fingerprint } from "../../common/files.ts"
import { askGitNow } from "../../common/git.ts"
import type { Project } from "../../common/project.ts"
import { atOnce, inSlices, type Steps } from "../../common/slices.ts"
import { checkPlace, createFolder, IGNORE } from "./folder.ts"
import { compare, type Differences, IGNORE_FILE, linesOf, WITNESS } from "./losses.ts"
import { type Shelves, shelvesOf } from "./paths.ts"

/** A folder that has not changed for this long is not in the middle of a `git clean`. */
const QUIET_MS = 200

/** By folder, its fingerprint when it last agreed with the spares. Removing or replacing a file changes that. */
const agreed = new Map<string, { version?: string; spares: string[] }>()

/**
 * Puts back what git took, and lets the spares follow what a person did. Returns the spares that are to be read
 * as well, because their journals must stay as git has them for now.
 */
export async function keepJournals(project: Project): Promise<string[]> {
  const shelves = shelvesOf(project)
  if (!shelves || ![shelves.folder, shelves.spares].some((folder) => fs.existsSync(folder))) return []
  const { folder, spares } = shelves
  ignoreAdoptedFolder(project, shelves)
  for (;;) {
    const version = fingerprint(folder)
    const last = agreed.get(folder)
    if (version && version === last?.version) return last.spares
    const isQuiet = !version || Math.abs(Date.now() - fs.statSync(folder).mtimeMs) > QUIET_MS
    const found = await inSlices(compare(shelves))
    const overwrites = [...found.deleted, ...found.edited].some((name) => fs.existsSync(join(spares, name)))
    if (overwrites && !isQuiet) await delay(QUIET_MS)
    if (fingerprint(folder) !== version) continue
    await inSlices(settle(project, shelves, found))
    const toRead = journalsAmong(shelves, [...found.stashed, ...found.checkedOut])
    if (isQuiet && found.stashed.length === 0) agreed.set(folder, { version, spares: toRead })
    return toRead
  }
}

/** For a reader that writes nothing: the spares of the journals that git took. */
export function sparesToRead(project: Project): string[] {
  const shelves = shelvesOf(project)
  if (!shelves || !fs.existsSync(shelves.spares)) return []
  const last = agreed.get(shelves.folder)
  if (last?.version && last.version === fingerprint(shelves.folder)) return last.spares
  const { lost, stashed, checkedOut } = atOnce(compare(shelves))
  return journalsAmong(shelves, [...lost, ...stashed, ...checkedOut])
}

/** Runs `write` on a journal that has all its lines, and sees that the spare has the new ones. */
export function withSpare(project: Project, name: string, write: () => void): void {
  const shelves = shelvesOf(project)
  if (!shelves) {
    write()
    return
  }
  const [file, spare] = [join(shelves.folder, name), join(shelves.spares, name)]
  const own = atOnce(compare(shelves, [name]))
  if (own.stashed.length > 0 || !fs.existsSync(shelves.folder)) {
    const { lost, stashed } = atOnce(compare(shelves))
    for (const each of [...lost, ...stashed]) putBack(project, shelves, each)
  }
  if (own.lost.length + own.checkedOut.length > 0) putBack(project, shelves, name)
  ignoreAdoptedFolder(project, shelves)
  write()
  // Whether a person has cut the journal short is for `keepJournals` to settle, once the folder is quiet.
  if (own.deleted.length + own.edited.length === 0 || !fs.existsSync(spare)) link(file, spare)
}

/** OpenCode's undo sets files back from a store of its own, which looks like a person's edit. This says that it was not. */
export function distrustJournals(project: Project): void {
  const shelves = shelvesOf(project)
  if (shelves && fs.existsSync(join(shelves.folder, WITNESS))) fs.rmdirSync(join(shelves.folder, WITNESS))
}

function* settle(project: Project, shelves: Shelves, found: Differences): Steps {
  const { folder, spares } = shelves
  for (const name of found.lost) yield putBack(project, shelves, name)
  for (const name of found.edited) yield link(join(folder, name), join(spares, name))
  for (const name of found.deleted) yield fs.rmSync(join(spares, name), { force: true })
  const witness = join(folder, WITNESS)
  if (found.stashed.length > 0 || !fs.existsSync(folder) || fs.existsSync(witness)) return
  checkPlace(project, witness)
  fs.mkdirSync(witness, { recursive: true })
}

/** Lines that only the journal has, such as a teammate's, follow the spare's. */
function putBack(project: Project, { folder, spares }: Shelves, name: string): void {
  const [file, spare] = [join(folder, name), join(spares, name)]
  checkPlace(project, file)
  if (!fs.existsSync(folder)) createFolder(folder)
  if (name !== IGNORE_FILE && fs.existsSync(file)) {
    const known = new Set(linesOf(spare))
    const others = linesOf(file).filter((line) => !known.has(line))
    const lineEnd = fs.readFileSync(spare, "latin1").endsWith("\n") ? "" : "\n"
    if (others.length > 0) fs.appendFileSync(spare, lineEnd + others.join(""), "latin1")
  }
  link(spare, file)
}

/** A folder that another tool made gets our .gitignore when we first meet it, unless its journals are committed. */
function ignoreAdoptedFolder(project: Project, { root, path, folder, spares }: Shelves): void {
  if (fs.existsSync(spares) || !fs.existsSync(folder)) return
  const file = join(folder, IGNORE_FILE)
  if (!fs.existsSync(file) && askGitNow(root, ["--literal-pathspecs", "ls-files", "--", path]) === "") {
    checkPlace(project, file)
    fs.writeFileSync(file, IGNORE)
  }
  fs.mkdirSync(spares, { recursive: true })
}

/** Makes `to` the same file as `from`, in one step. Across file systems it is a copy. */
function link(from: string, to: string): void {
  const [source, target] = [fs.lstatSync(from), fs.lstatSync(to, { throwIfNoEntry: false })]
  if (!source.isFile() || (source.ino === target?.ino && source.dev === target.dev)) return
  const draft = `${to}.${process.pid}.tmp`
  fs.mkdirSync(dirname(to), { recursive: true })
  fs.rmSync(draft, { force: true })
  try {
    fs.linkSync(from, draft)
  } catch (error) {
    if (errorCode(error) === "ENOENT") throw error
    fs.cpSync(from, draft, { preserveTimestamps: true })
  }
  fs.renameSync(draft, to)
  fs.rmSync(draft, { force: true }) // A rename does nothing if another process has just made the same link.
}

function journalsAmong({ spares }: Shelves, names: readonly string[]): string[] {
  return names.filter((name) => name !== IGNORE_FILE && !name.includes("/")).map((name) => join(spares, name))
}
