// A project is a git repository with all its worktrees and subfolders, or else a plain folder. A submodule is a
// repository, and so a project of its own. All of this is read from git's small pointer files, but for a
// reftable's branch.
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, relative, resolve } from "node:path"
import QuickLRU from "quick-lru"
import { namesIn, realPath } from "./files.ts"
import { askGitNow } from "./git.ts"

export interface Project {
  /**
   * The same for every directory of the project, and there for as long as the repository is: the main checkout, a bare
   * repository's own folder, or the plain folder.
   */
  root: string
  /** The top of the checkout that holds the directory. It is `root`, except in a linked worktree. */
  worktree: string
  /** The directory's path from `worktree`; empty at the top. */
  subfolder: string
  /** Absent outside git. */
  git?: GitFolders
}

/** A file in the shared git folder. See `noteMainCheckout`. */
const CHECKOUT_NOTE = "logbook-checkout"

const reftableBranches = new QuickLRU<string, string | undefined>({ maxSize: 200 })

interface GitFolders {
  /** Holds this worktree's HEAD and index. */
  own: string
  /** Holds what all worktrees share: objects, refs and configuration. */
  shared: string
}

/** The project that a directory belongs to. Its paths have no symlinks in them. The directory need not exist. */
export function projectOf(directory: string): Project {
  const start = realPath(directory)
  for (let worktree = start; ; worktree = dirname(worktree)) {
    const git = gitFolders(worktree)
    if (git) {
      const isMain = git.own === git.shared && git.own !== worktree
      const root = isMain ? worktree : mainCheckout(git.shared)
      return { root, worktree, subfolder: relative(worktree, start), git }
    }
    if (dirname(worktree) === worktree) return { root: start, worktree: start, subfolder: "" }
  }
}

/** The branch that the project's `worktree` has checked out. There is none outside git, or on a detached HEAD. */
export function branchOf({ git }: Project): string | undefined {
  const branch = git && /^ref: refs\/heads\/(.+)/.exec(readPointer(join(git.own, "HEAD")) ?? "")?.[1]
  // A repository that keeps its refs in a reftable has only this placeholder in the file.
  return git && branch === ".invalid" ? reftableBranch(git.own) : branch
}

/** A reftable is binary, so git is asked, once for each change of the table. */
function reftableBranch(gitFolder: string): string | undefined {
  const key = `${gitFolder}\0${readPointer(join(gitFolder, "reftable", "tables.list"))}`
  if (!reftableBranches.has(key)) {
    const head = askGitNow(gitFolder, ["--git-dir=.", "symbolic-ref", "--quiet", "HEAD"])
    reftableBranches.set(key, head?.match(/^refs\/heads\/(.+)/)?.[1])
  }
  return reftableBranches.get(key)
}

/** The project's `root`, and then the top of each linked worktree that still exists. */
export function worktreesOf({ root, worktree, git }: Project): string[] {
  if (!git) return [root]
  const records = join(git.shared, "worktrees")
  const linked = namesIn(records).flatMap((name) => {
    const dotGit = readPointer(join(records, name, "gitdir"))
    const top = dotGit && realPath(dirname(resolve(records, name, dotGit)))
    return top && gitFolders(top)?.shared === git.shared ? [top] : []
  })
  // The main checkout may have been noted since `root` was found. Git has no record of a worktree that was moved by hand.
  const main = root === git.shared ? mainCheckout(git.shared) : root
  return [...new Set([root, main, ...linked, worktree])]
}

/**
 * After `git init --separate-git-dir`, nothing in the git folder says where the main checkout is, so linked worktrees
 * take that folder for the root. This leaves them a note. In any other repository it does nothing.
 */
export function noteMainCheckout({ root, git }: Project): void {
  if (!git || root === git.shared || mainCheckout(git.shared) === root) return
  try {
    writeFileSync(join(git.shared, CHECKOUT_NOTE), `${root}\n`)
  } catch {
    // A git folder that is read-only must not stop the work that led here.
  }
}

/** Defined if `folder` is the top of a checkout, or a bare repository. */
function gitFolders(folder: string): GitFolders | undefined {
  const dotGit = join(folder, ".git")
  const target = /^gitdir: (.+)/.exec(readPointer(dotGit) ?? "")?.[1]
  const own = target ? resolve(folder, target) : isBare(folder) ? folder : dotGit
  if (readPointer(join(own, "HEAD")) === undefined) return undefined
  return { own: realPath(own), shared: realPath(resolve(own, readPointer(join(own, "commondir")) ?? ".")) }
}

function isBare(folder: string): boolean {
  return readPointer(join(folder, "HEAD")) !== undefined && coreSetting(folder, "bare") === "true"
}

function mainCheckout(shared: string): string {
  // A submodule's git folder lies inside its parent's, and names its checkout.
  const candidates = [coreSetting(shared, "worktree") ?? "..", readPointer(join(shared, CHECKOUT_NOTE)) ?? []].flat()
  const checkouts = candidates.map((path) => realPath(resolve(shared, path)))
  return checkouts.find((checkout) => gitFolders(checkout)?.own === shared) ?? shared
}

function coreSetting(gitFolder: string, key: "bare" | "worktree"): string | undefined {
  const config = readPointer(join(gitFolder, "config")) ?? ""
  return new RegExp(`^\\s*${key} = "?(.+?)"?\\s*$`, "m").exec(config)?.[1]
}

/** Undefined for anything but a readable, regular file: reading a pipe would block. */
function readPointer(file: string): string | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8").trim() : undefined
  } catch {
    return undefined
  }
}
