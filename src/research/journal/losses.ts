// Compares the journals with their spares, and tells what git did to them from what a person did.
import { existsSync, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs"
import { join, posix, sep } from "node:path"
import { splitRecords } from "../../common/code/files.ts"
import { askGitNow } from "../../common/git.ts"
import type { Steps } from "../../common/slices.ts"
import { JOURNAL_ENDING } from "./listing.ts"
import type { Shelves } from "./paths.ts"

/** An empty folder among the journals. Git never commits or stashes one, and cleans it away with the files around it. */
export const WITNESS = ".kept"
export const IGNORE_FILE = ".gitignore"
const CHECKOUTS_SEARCHED = 200

/** Each is a list of paths from the journals' folder. */
export interface Differences {
  /** New, or changed by a person. */
  edited: string[]
  /** By a person. */
  deleted: string[]
  /** Removed or set back by git, which does not expect them. */
  lost: string[]
  /** Gone into the latest stash, which `git stash pop` cannot apply if they are back. */
  stashed: string[]
  /** Committed, and as the checked-out commit has them. To put them back would stand in the way of the next checkout. */
  checkedOut: string[]
}

/** With `names`, only those are looked at. */
export function* compare(shelves: Shelves, names?: readonly string[]): Steps<Differences> {
  const { folder, spares } = shelves
  const differences: Differences = { edited: [], deleted: [], lost: [], stashed: [], checkedOut: [] }
  const missing: string[] = []
  const shortened: string[] = []
  for (const name of names ?? new Set([...(yield* filesIn(folder)), ...(yield* filesIn(spares))])) {
    const [file, spare] = [join(folder, name), join(spares, name)]
    const [now, before] = [statsOf(file), statsOf(spare)]
    if (!now && before) missing.push(name)
    else if (now?.isFile() && !(before && isSame(now, before))) {
      const lastLine = before && name !== IGNORE_FILE && linesOf(spare).at(-1)
      if (lastLine && !linesOf(file).includes(lastLine)) shortened.push(name)
      else differences.edited.push(name)
    }
    yield
  }
  if (missing.length + shortened.length === 0) return differences

  const wasCleaned = !existsSync(join(folder, WITNESS)) || (missing.includes(IGNORE_FILE) && missing.length > 1)
  const git = askAbout(shelves)
  for (const name of shortened) {
    differences[git.isUnmodified(name) ? "checkedOut" : wasCleaned ? "lost" : "edited"].push(name)
  }
  for (const name of missing) {
    // `git clean -f` and `git reset --hard` take a new file and leave no trace, so such a one is kept.
    const mayBeGits = wasCleaned || (holdsLastCopy(join(spares, name)) && git.isNew(name))
    if (git.isOnOtherCommit(name)) differences.checkedOut.push(name)
    else differences[!mayBeGits ? "deleted" : git.isStashed(name) ? "stashed" : "lost"].push(name)
  }
  return differences
}

/** Not so if the journal was emptied before it went, or was only moved. */
function holdsLastCopy(spare: string): boolean {
  const stats = statsOf(spare)
  return JOURNAL_ENDING.test(spare) && stats !== undefined && stats.size > 0 && stats.nlink === 1
}

/** With their ends, and one character for each byte. */
export function linesOf(file: string): string[] {
  return (readFileSync(file, "latin1").match(/[^\r\n]+/g) ?? []).map((line) => `${line}\n`)
}

/** Subfolders count, as they hold archived journals. */
function* filesIn(top: string): Steps<string[]> {
  const files: string[] = []
  const folders = statsOf(join(top, sep))?.isDirectory() ? [""] : []
  for (const folder of folders) {
    for (const entry of readdirSync(join(top, folder), { withFileTypes: true })) {
      const name = folder + entry.name
      if (entry.isDirectory() && !name.endsWith(".lock")) folders.push(`${name}/`)
      else if (entry.isFile() && (JOURNAL_ENDING.test(name) || name === IGNORE_FILE)) files.push(name)
    }
    yield
  }
  return files
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined // A file stands where a folder should be.
  }
}

/** Two links to a file agree in this, and so does a copy that kept the time. */
function isSame(one: Stats, other: Stats): boolean {
  return one.size === other.size && Math.abs(one.mtimeMs - other.mtimeMs) < 1
}

/** These questions block the thread. They come up only once a journal has vanished or shrunk. */
function askAbout({ root, path }: Shelves) {
  const list = (...args: string[]) => {
    const paths = new Set(splitRecords(askGitNow(root, ["--literal-pathspecs", ...args, "--", path]) ?? ""))
    return (name: string) => paths.has(posix.join(path, name))
  }
  const visited = askGitNow(root, ["rev-list", "--walk-reflogs", `-${CHECKOUTS_SEARCHED}`, "HEAD"])?.split("\n") ?? []
  const others = [...new Set(visited.filter(Boolean)), "^HEAD"]
  const isTracked = list("ls-files", "-z")
  const isModified = list("ls-files", "-z", "--modified")
  const wasAdded = list("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", ...others)
  const stashedUntracked = list("ls-tree", "-r", "-z", "--name-only", "refs/stash^3")
  const stashedStaged = list(
    "diff",
    "-z",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    "refs/stash^",
    "refs/stash",
  )
  const isCommitted = list("ls-tree", "-r", "-z", "--name-only", "HEAD")
  const wasCommitted = list("log", "-z", "--format=", "--name-only", "--no-renames", `${visited.at(-1)}..HEAD`)
  const isIgnored = askGitNow(root, ["check-ignore", "--no-index", "--", posix.join(path, "any.jsonl")]) !== undefined
  return {
    isNew: (name: string) => !isIgnored && !isCommitted(name) && !wasCommitted(name),
    isUnmodified: (name: string) => isTracked(name) && !isModified(name),
    isOnOtherCommit: (name: string) => wasAdded(name) && !isTracked(name),
    isStashed: (name: string) => stashedUntracked(name) || stashedStaged(name),
  }
}
