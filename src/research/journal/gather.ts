// Moves journals from linked worktrees to the main checkout, as `git worktree remove` would delete them without asking.
// Version 0.1 and opencode-research-tracker wrote them there.

import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { splitRecords } from "../../common/code/files.ts"
import { digestOf } from "../../common/digest.ts"
import { askGit } from "../../common/git.ts"
import { type Project, worktreesOf } from "../../common/project.ts"
import { checkPlace, createFolder } from "./folder.ts"
import { linesOf } from "./losses.ts"
import { keepJournals } from "./spares.ts"

const UNTRACKED_JOURNALS = ["--others", "--exclude=node_modules", "--", ":(glob)**/.opencode/research/**/*.jsonl"]
const IN_NOTEBOOK = /^(.*?)\.opencode\/research\//

export function linkedWorktrees(project: Project): string[] {
  return worktreesOf(project).filter((worktree) => worktree !== project.root)
}

/** Returns how many it moved. */
export async function gatherJournals(project: Project, worktree: string): Promise<number> {
  const paths = splitRecords((await askGit(worktree, ["ls-files", "-z", ...UNTRACKED_JOURNALS])) ?? "")
  for (const path of paths) {
    const [folder = "", subfolder = ""] = IN_NOTEBOOK.exec(path) ?? []
    const notebook = { ...project, subfolder: subfolder.slice(0, -1) }
    await keepJournals(notebook)
    const [from, to] = [join(worktree, path), join(project.root, path)]
    if (!lstatSync(from, { throwIfNoEntry: false })?.isFile()) continue
    checkPlace(project, to)
    if (!existsSync(join(project.root, folder))) createFolder(join(project.root, folder.slice(0, -1)))
    copyNewLines(from, to)
    rmSync(from, { force: true })
    await keepJournals(notebook)
  }
  return paths.length
}

/** A session that went on after an update has a journal in both places. The part from the worktree gets its own file. */
function copyNewLines(from: string, to: string): void {
  const known = new Set(existsSync(to) ? linesOf(to) : [])
  const text = linesOf(from)
    .filter((line) => !known.has(line))
    .join("")
  if (!text) return
  const part = digestOf(text, 8)
  mkdirSync(dirname(to), { recursive: true })
  writeFileSync(existsSync(to) ? to.replace(/\.jsonl$/, `.${part}$&`) : to, text, { encoding: "latin1", flush: true })
}
