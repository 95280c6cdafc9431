// Makes the record of a run from a command that has just ended.
import { join, posix } from "node:path"
import { folderID, listFolder } from "../../common/code/folder.ts"
import { changedFiles, trackedFiles, withoutFiles } from "../../common/code/id.ts"
import { branchOf, type Project } from "../../common/project.ts"
import { notCode } from "../code.ts"
import { packageScriptOf, readScripts } from "../command/files.ts"
import { flawOf } from "../command/flaw.ts"
import { readOutput } from "../output/read.ts"
import { siteIn } from "../site.ts"
import { isTestFile } from "../test-files.ts"
import { ownOutput } from "./own-output.ts"
import { hasPassed, type Run } from "./run.ts"

/** Of the files that changed during a run, and of the failures in a row before a pass. */
const MOST_FILES = 500
const MOST_FAILURES = 5

/** What is needed of a command that has ended. */
export interface CommandRun {
  command: string
  result: Parameters<typeof readOutput>[0] & { timedOut: boolean }
  /** In ms since 1970. */
  startedAt: number
  /** The `codeID` of the worktree before and after it. Outside git there is none. */
  before?: string
  after?: string
}

/** `whole` says that `output` is all that the command printed. */
export type NewRun = Run & { whole: boolean }

/** The worktree's files as a command left them. */
interface Aftermath {
  changed: string[]
  idWithout(paths: string[]): Promise<string | undefined> | string
}

/** `project` is that of the directory that it ran in, and `runs` are the project's so far. */
export async function makeRun(
  ended: CommandRun,
  project: Project,
  planFile: string | undefined,
  runs: readonly Run[],
): Promise<NewRun> {
  const { command, result } = ended
  const { worktree } = project
  const folder = siteIn(project).folder
  const earlier = runs.filter((run) => run.command === command && run.worktree === worktree && run.folder === folder)
  const [{ text, whole, counts }, scripts, script, code] = await Promise.all([
    readOutput(result, join(worktree, folder)),
    scriptsOf(command, project),
    packageScriptOf(command, join(worktree, folder)),
    codeOf(ended, project, planFile, runs, earlier.at(-1)),
  ])
  const run: Run = {
    at: new Date().toISOString(),
    command,
    worktree,
    folder,
    branch: branchOf(project),
    exit: result.exit,
    timedOut: result.timedOut || undefined,
    output: text,
    outputFile: result.outputFile,
    counts,
    planFile,
    scripts,
    flawedScript: script && flawOf(script) ? script : undefined,
    ...code,
  }
  return { ...run, whole, passedAfter: hasPassed(run) ? await passedAfter(run, earlier, project) : undefined }
}

async function scriptsOf(command: string, project: Project): Promise<Run["scripts"]> {
  const scripts = Object.entries(await readScripts(command, join(project.worktree, project.subfolder)))
  const fromTop = scripts.map(([path, digest]) => [posix.join(siteIn(project).folder, path), digest])
  return scripts.length > 0 ? Object.fromEntries(fromTop) : undefined
}

async function codeOf(
  ended: CommandRun,
  project: Project,
  planFile: string | undefined,
  runs: readonly Run[],
  previous: Run | undefined,
): Promise<Pick<Run, "files" | "wrote" | "changed">> {
  const aftermath = await (project.git ? aftermathInGit(ended, project) : aftermathInFolder(ended, project))
  if (!aftermath) return {}
  const known = new Set(notCode(planFile, runs))
  const paths = aftermath.changed.filter((path) => !known.has(path))
  const considered = paths.slice(0, MOST_FILES)
  const tracked = project.git && paths.length > 0 ? await trackedFiles(project, considered) : new Set<string>()
  const wrote = ownOutput(considered, { command: ended.command, folder: siteIn(project).folder, tracked, previous })
  const changed = paths.filter((path) => !wrote.includes(path)).slice(0, MOST_FILES)
  return {
    ...(wrote.length > 0 && { wrote }),
    ...(changed.length > 0 ? { changed } : { files: await aftermath.idWithout([...known, ...wrote]) }),
  }
}

async function aftermathInGit({ before, after }: CommandRun, project: Project): Promise<Aftermath | undefined> {
  if (!before || !after) return undefined
  const changed = before === after ? [] : await changedFiles(project, before, after)
  return (
    changed && { changed: changed.map(({ path }) => path), idWithout: (paths) => withoutFiles(project, after, paths) }
  )
}

async function aftermathInFolder({ startedAt }: CommandRun, { worktree }: Project): Promise<Aftermath | undefined> {
  const listing = await listFolder(worktree)
  if (!listing) return undefined
  // A file's time has fractions of a millisecond, and `startedAt` has none.
  const changed = [...listing].flatMap(([path, { changedAt }]) => (Math.floor(changedAt) > startedAt ? path : []))
  return { changed, idWithout: (paths) => folderID(listing, paths) }
}

/** Goes back through the failures before a pass, for as long as only tests and scripts have changed since them. */
async function passedAfter(pass: Run, earlier: readonly Run[], project: Project): Promise<Run["passedAfter"]> {
  let found: Run["passedAfter"]
  for (const failure of earlier.slice(-MOST_FAILURES).reverse()) {
    if (hasPassed(failure) || !failure.files || !pass.files || !project.git) break
    const changes = await changedFiles(project, failure.files, pass.files)
    const isScript = (path: string) => failure.scripts?.[path] !== pass.scripts?.[path]
    if (!changes?.every(({ path }) => isTestFile(path) || isScript(path))) break
    const rewritten = changes.filter(({ change }) => change !== "added").map(({ path }) => path)
    const scripts = rewritten.filter((path) => isScript(path) && failure.scripts?.[path])
    const tests = rewritten.filter((path) => !isScript(path))
    if (tests.length + scripts.length > 0) found = { failedAt: failure.at, tests: tests.slice(0, MOST_FILES), scripts }
  }
  return found
}
