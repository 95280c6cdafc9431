// What a run would do, and every reason not to start it that needs no OpenCode. Nothing is written.
import { posix, relative, sep } from "node:path"
import { Refusal } from "../../common/errors.ts"
import { askGit, git } from "../../common/git.ts"
import { quote } from "../../common/loose.ts"
import { type Project, projectOf } from "../../common/project.ts"
import { count, some } from "../../common/words.ts"
import type { Budget } from "../../ledger/budget.ts"
import type { FileLink } from "../../plan/history/history.ts"
import { warningText } from "../../plan/markdown/warnings.ts"
import { readMirror } from "../../plan/mirror/disk.ts"
import { fileOf, linkTo } from "../../plan/mirror/link.ts"
import type { Task } from "../../plan/model/task.ts"
import { flawedChecks } from "../../proof/check.ts"
import { flawOf } from "../../proof/command/flaw.ts"
import { flawAdvice, flawText } from "../../proof/present/flaw.ts"
import { readUncommitted } from "../../runner/git/carry.ts"
import { readMarker } from "../../runner/git/marker.ts"
import { readCommittedPlan, tasksOf } from "../../runner/git/plan-file.ts"
import { checkoutOf, headOf, isAncestor, mergeBase, tipOf } from "../../runner/git/refs.ts"
import { logFile, RunLog, runFolder } from "../../runner/log.ts"
import { type OrderedJob, type Ordering, orderJobs } from "../../runner/order.ts"
import { checkedOutText } from "../../runner/present/reasons.ts"
import { RunState } from "../../runner/state.ts"

const LONGEST_NAME = 60

export interface RunFlags extends Ordering {
  checks: readonly string[]
  setup?: string
  budget?: Budget
  parallel: number
  model?: string
  agent?: string
  auto: boolean
  branch?: string
}

export interface RunOutline {
  directory: string
  checkout: Project
  link: FileLink
  /** The plan's path from `directory`. */
  name: string
  branch: string
  /** The commit that the next job starts from. */
  start: string
  folder: string
  log: RunLog
  /** The log is that of an earlier run, whose branch has been merged or deleted. */
  isLogStale: boolean
  /** Empty where the log is stale. */
  state: RunState
  plan: Task[]
  jobs: OrderedJob[]
  carried: string[]
  /** What the person should know before it starts. */
  notes: string[]
}

export async function outlineRun(directory: string, given: string, flags: RunFlags): Promise<RunOutline> {
  const checkout = projectOf(directory)
  const { link, head } = await committedPlan(checkout, directory, given)
  const { worktree, path } = link
  const branch = await branchName(worktree, flags.branch ?? defaultBranch(path))
  const folder = runFolder(checkout.root, path)
  const log = new RunLog(logFile(folder, branch))

  const tip = await tipOf(worktree, branch)
  const isBehind = tip !== undefined && (await isAncestor(worktree, tip, head))
  const start = !tip || isBehind ? head : tip
  const logged = log.read()
  const isAllMerged = [...logged.jobs.values()].every(({ last }) => last.type === "closed" && last.state === "merged")
  const isLogStale = logged.jobs.size > 0 && (!tip || (isBehind && isAllMerged))
  const state = isLogStale ? new RunState() : logged

  const { document } = await readCommittedPlan(link, start)
  const plan = tasksOf(link, document)
  const cycle = document.warnings.find((warning) => warning.kind === "circular")
  if (cycle && "id" in cycle)
    throw new Refusal(
      `In ${given}, ${cycle.id} depends on ${cycle.dependency}, which closes a cycle. Take a dependency out, and commit.`,
    )
  refuseFlaws(plan, flags.checks)
  const jobs = orderJobs(plan, flags, (key) => state.jobs.has(key))
  refuseCheckedOut(checkout, [branch, ...[...state.jobs.values()].map(({ keptOn }) => keptOn)], jobs)

  const base = (await mergeBase(worktree, head, start)) ?? head
  const { carried, leftOut } = await readUncommitted(checkout, base)
  const planChanges = await git(worktree, ["diff-tree", "-r", "--name-only", base, head, "--", `:(literal)${path}`])
  const kept = isLogStale ? await keptBranches(worktree, logged) : []
  const notes = [
    kept.length > 0 && `This run starts anew. The last one's unmerged work stays on ${some(kept, 5)}.`,
    warningText(given, document.warnings),
    leftOut.length > 0 && `The run leaves out ${count(leftOut.length, "uncommitted file")}: ${some(leftOut, 5)}.`,
    planChanges &&
      `${given} has changed here since ${branch} began. The run goes by the branch's copy: merge yours into it, or delete it to start anew.`,
    flags.checks.length === 0 &&
      !plan.some(({ check }) => check) &&
      "The plan has no check, so nothing will be proven unless the agents give their own. Add one with --check.",
  ].flatMap((note) => note || [])
  const name = relative(projectDirectory(checkout), fileOf(link)).split(sep).join(posix.sep)
  return {
    directory: projectDirectory(checkout),
    checkout,
    link,
    name,
    branch,
    start,
    folder,
    log,
    isLogStale,
    state,
    plan,
    jobs,
    carried,
    notes,
  }
}

async function keptBranches(worktree: string, { jobs }: RunState): Promise<string[]> {
  const unmerged = [...jobs.values()].filter(({ last }) => last.type !== "closed" || !last.commit)
  const tips = await Promise.all(unmerged.map(({ keptOn }) => tipOf(worktree, keptOn)))
  return unmerged.flatMap(({ keptOn }, index) => (tips[index] ? keptOn : []))
}

function projectDirectory({ worktree, subfolder }: Project): string {
  return subfolder ? worktree + sep + subfolder : worktree
}

async function committedPlan(
  checkout: Project,
  directory: string,
  given: string,
): Promise<{ link: FileLink; head: string }> {
  const { worktree } = checkout
  if (!checkout.git)
    throw new Refusal(`A run needs git, and ${worktree} is no repository. Run \`git init\`, and commit.`)
  const link = linkTo(directory, given)
  readMirror(link)
  await git(worktree, ["rev-parse", "--git-dir"]).catch((error) => Promise.reject(new Refusal(error.message)))
  const head = await headOf(worktree)
  if (!head) throw new Refusal("The repository has no commit to start from. Commit the project and its plan.")
  const path = `:(literal)${link.path}`
  const [entry, changes] = await Promise.all([
    git(worktree, ["ls-tree", head, "--", path]),
    git(worktree, ["status", "--porcelain", "--", path]),
  ])
  if (!entry || changes)
    throw new Refusal(
      `${given} ${entry ? "has uncommitted changes" : "is not committed"}. Commit it, as the run ticks it on a branch.`,
    )
  return { link, head }
}

function defaultBranch(path: string): string {
  const words = path
    .replace(/\.\w+$/, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["plan"]
  return `logbook/${[...words.join("-")].slice(-LONGEST_NAME).join("").replace(/^-/, "")}`
}

async function branchName(worktree: string, name: string): Promise<string> {
  const isValid = !name.startsWith("-") && (await askGit(worktree, ["check-ref-format", "--branch", name])) === name
  if (!isValid) throw new Refusal(`${quote(name)} is no name for a branch. Give another with --branch.`)
  const branches = (await git(worktree, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n")
  const inTheWay = branches.find((other) => other && (name.startsWith(`${other}/`) || other.startsWith(`${name}/`)))
  if (inTheWay)
    throw new Refusal(`Git cannot make ${name} beside your branch ${inTheWay}. Give another name with --branch.`)
  return name
}

function refuseFlaws(plan: readonly Task[], checks: readonly string[]): void {
  const ofFlags = checks.flatMap((check) => {
    const flaw = flawOf(check)
    return flaw ? { what: `--check ${quote(check)}`, flaw } : []
  })
  const [first] = [...ofFlags, ...flawedChecks(plan).map(({ id, flaw }) => ({ what: `The check of ${id}`, flaw }))]
  if (first) throw new Refusal(`${first.what} cannot fail: ${flawText(first.flaw)}. ${flawAdvice(first.flaw)}`)
}

/** A worker's own worktree lets go of a branch once the run is taken up. */
function refuseCheckedOut(checkout: Project, branches: readonly string[], jobs: readonly OrderedJob[]): void {
  for (const branch of jobs.some(({ tasks }) => tasks.length > 0) ? branches : []) {
    const holder = checkoutOf(checkout, branch)
    if (holder && !readMarker(projectOf(holder))) throw new Refusal(checkedOutText(branch, holder))
  }
}
