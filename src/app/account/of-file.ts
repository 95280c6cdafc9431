// The account of a plan that is kept in a Markdown file.
import { committedCode } from "../../common/code/commit.ts"
import { branchOf, projectOf } from "../../common/project.ts"
import { earlierNames } from "../../common/renames.ts"
import type { PlanDocument } from "../../plan/markdown/document.ts"
import { ownIDs } from "../../plan/markdown/reading.ts"
import { warningText } from "../../plan/markdown/warnings.ts"
import { parseMirror, readMirror } from "../../plan/mirror/disk.ts"
import { linkTo } from "../../plan/mirror/link.ts"
import { withSharedChecks } from "../../plan/mirror/shared-checks.ts"
import { type FilesReader, rememberingFiles } from "../../proof/code.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { Proofs } from "../proof/proofs.ts"
import { type Account, drawUp } from "./account.ts"
import { Books } from "./books.ts"
import { branchOfRun, fileOnBranch, type RunBranch, readBranch } from "./branch.ts"
import { runCommits } from "./commits.ts"
import { isOnPlan, partOf } from "./parts.ts"
import { byAge, withoutRepeats } from "./stints.ts"

/**
 * `planPath` is from `directory`. The plan and the present code are those of `branch`'s tip, by default of the branch
 * that a run has left, and else the checkout's.
 */
export async function readAccount(
  directory: string,
  planPath: string,
  { branch, ...where }: { branch?: string } & Where = {},
): Promise<Account> {
  using books = new Books(directory, where)
  return await accountOfFile(books, directory, planPath, branch)
}

export async function accountOfFile(books: Books, directory: string, name: string, branch?: string): Promise<Account> {
  const link = linkTo(directory, name)
  const { worktree, path } = link
  const project = projectOf(worktree)
  // Git misses the renaming of a short file whose boxes were ticked in the same commit. A session that saw it does not.
  const byGit = [path, ...(await earlierNames(worktree, path))]
  const names = [...new Set([...byGit, ...books.stintsOn(byGit).flatMap(({ paths }) => paths)])]
  const branchName = branch ?? (await branchOfRun(worktree, path))
  const run = branchName === undefined ? undefined : await readBranch(worktree, branchName, names)
  const document = run ? parseMirror(link, await fileOnBranch(worktree, run, path)) : readMirror(link).document
  const said = { tasks: document.tasks, ownIDs: ownIDs(document) }
  const plan = { ...said, tasks: withSharedChecks(document.tasks, said, link) }

  const stints = withoutRepeats(books.stintsOn(names)).sort(byAge)
  const parts = stints.map((stint) => partOf(stint, plan)).filter((part) => isOnPlan(part, plan))
  const subject = {
    ...{ tasks: plan.tasks, path, directory, worktree, run },
    title: headingOf(document) ?? path,
    file: path,
    warning: warningText(path, document.warnings),
    project: project.root,
    branch: run?.name ?? branchOf(project) ?? null,
    commits: project.git && !run ? await runCommits(worktree, "HEAD", names) : [],
  }
  return drawUp(subject, parts, new Proofs(filesReader(names, run)), books.where)
}

/** A run of a check leaves out the plan's file under the name that it had then, and it may have another now. */
function filesReader(names: readonly string[], run: RunBranch | undefined): FilesReader {
  const read = rememberingFiles(run && ((project) => committedCode(project, run.tip)))
  return async (project) => {
    const idWithout = await read(project)
    return (paths) => idWithout(paths.some((path) => names.includes(path)) ? [...paths, ...names] : paths)
  }
}

function headingOf({ lines, structure }: PlanDocument): string | undefined {
  const heading = lines.find((line, index) => /^# +\S/.test(line) && !structure.hidden.has(index))
  return heading?.slice(2).trim()
}
