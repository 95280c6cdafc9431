// Are the project's research journals safe from /undo and from the removal of a worktree, and few enough to be read?

import { existsSync, readFileSync, statSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { askGit } from "../../common/git.ts"
import { groupBy } from "../../common/group-by.ts"
import { type Project, projectOf, worktreesOf } from "../../common/project.ts"
import { shellWord } from "../../common/shell-word.ts"
import { atOnce } from "../../common/slices.ts"
import { count } from "../../common/words.ts"
import { listJournals } from "../../research/journal/listing.ts"
import { journalFolder, journalFolders, notebookDirectory } from "../../research/journal/paths.ts"
import { LARGEST, LARGEST_TEXT } from "../../research/notebook/live.ts"
import { type Finding, findingsOf } from "./finding.ts"

const ALL_JOURNALS = ":(glob)**/.opencode/research/*.jsonl"

export async function checkJournals(directory: string): Promise<Finding[]> {
  const project = projectOf(directory)
  const linked = worktreesOf(project).filter((worktree) => worktree !== project.root)
  const inWorktrees = await Promise.all(linked.map((worktree) => checkWorktree(project, worktree)))
  return [await checkUndo(project), ...inWorktrees.flat(), ...checkSize(project)]
}

/** Undo restores a git snapshot of the project, which leaves out what git ignores. */
async function checkUndo(project: Project): Promise<Finding> {
  const { ok, warning } = findingsOf("undo")
  const folder = journalFolder(notebookDirectory(project))
  if (!existsSync(folder)) return ok(`There are no journals in ${folder} yet.`)
  const risk = `/undo can erase findings in ${folder}`
  const tracked = await askGit(folder, ["ls-files", "*.jsonl"])
  if (tracked !== undefined && !(await askGit(folder, ["check-ignore", "next.jsonl"])))
    return warning(`${risk}, because git does not ignore it.`, `Write * into ${join(folder, ".gitignore")}.`)
  if (tracked)
    return warning(`${risk}, because git tracks journals there.`, "Run `git rm --cached '*.jsonl'` in that folder.")
  return ok(`/undo leaves the journals in ${folder} alone.`)
}

/** A journal that git tracks outlives the worktree, and so does one that the main checkout has a copy of. */
async function checkWorktree({ root }: Project, worktree: string): Promise<Finding[]> {
  const untracked = await askGit(worktree, ["ls-files", "-z", "--others", "--", ALL_JOURNALS])
  const paths = (untracked ?? "").split("\0").filter((path) => path && !holds(join(root, path), join(worktree, path)))
  return [...groupBy(paths, dirname)].map(([folder, unsaved]) => {
    const [from, to] = [join(worktree, folder), join(root, folder)]
    const commands = moveCommands(
      from,
      to,
      unsaved.map((path) => basename(path)),
    )
    return findingsOf("worktrees").warning(
      `${from} holds ${count(unsaved.length, "journal")} that \`git worktree remove\` would delete without asking.`,
      `To move them to the main checkout, run: ${commands.join("; ")}`,
    )
  })
}

/** A session that went on after an update has a journal of the same name in both folders. Both parts are kept. */
function moveCommands(from: string, to: string, names: string[]): string[] {
  const inBoth = names.filter((name) => existsSync(join(to, name)))
  const newName = (name: string) =>
    holds(join(from, name), join(to, name)) ? name : name.replace(/\.jsonl$/, `.${Date.now()}$&`)
  return [
    ...(existsSync(to) ? [] : [`mkdir -p ${shellWord(to)}`, `echo '*' > ${shellWord(join(to, ".gitignore"))}`]),
    ...inBoth.map((name) => `mv ${shellWord(join(from, name))} ${shellWord(join(to, newName(name)))}`),
    ...(inBoth.length < names.length ? [`mv -n ${shellWord(from)}/*.jsonl ${shellWord(to)}`] : []),
  ]
}

/** Whether a journal has all that another has. Journals only grow at their end. */
function holds(journal: string, other: string): boolean {
  if (![journal, other].every((file) => statSync(file, { throwIfNoEntry: false })?.isFile())) return false
  const part = readFileSync(other)
  return readFileSync(journal).subarray(0, part.length).equals(part)
}

function checkSize(project: Project): Finding[] {
  const folders = journalFolders(project)
  if (atOnce(listJournals(folders, LARGEST))) return []
  const advice = `Move old journals from ${folders[0]} into a subfolder of it.`
  return [
    findingsOf("journals").warning(`The journals are over ${LARGEST_TEXT}, so the plugin does not read them.`, advice),
  ]
}
