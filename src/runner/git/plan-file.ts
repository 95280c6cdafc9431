// The plan's file as a commit holds it. Only the runner writes it, and never in a worktree.
import { toRaw } from "../../common/code/files.ts"
import { editTree } from "../../common/code/trees.ts"
import { Refusal } from "../../common/errors.ts"
import { git } from "../../common/git.ts"
import type { FileLink } from "../../plan/history/history.ts"
import type { PlanDocument } from "../../plan/markdown/document.ts"
import { ownIDs } from "../../plan/markdown/reading.ts"
import { Splicer } from "../../plan/markdown/splices.ts"
import { parseMirror, splicedBytes } from "../../plan/mirror/disk.ts"
import { withSharedChecks } from "../../plan/mirror/shared-checks.ts"
import type { Task } from "../../plan/model/task.ts"
import { readObject } from "./objects.ts"

export interface CommittedPlan {
  mode: string
  bytes: Buffer
  document: PlanDocument
}

export async function readCommittedPlan(link: FileLink, commit: string): Promise<CommittedPlan> {
  const entry = await git(link.worktree, ["ls-tree", "-z", commit, "--", `:(literal)${link.path}`])
  const [, mode, blob] = /^(100\d+) blob (\w+)/.exec(entry) ?? []
  const bytes = blob && (await readObject(link.worktree, blob))?.bytes
  if (!mode || !bytes) throw new Refusal(`The run's branch has no ${link.path}. Give the run another with --branch.`)
  return { mode, bytes, document: parseMirror(link, bytes) }
}

/** With the checks that a person has set for the file's tasks outside it. */
export function tasksOf(link: FileLink, document: PlanDocument): Task[] {
  return withSharedChecks(document.tasks, { tasks: document.tasks, ownIDs: ownIDs(document) }, link)
}

/** `tree` with that plan in it, and these boxes ticked. */
export async function withTickedPlan(
  { worktree, path }: FileLink,
  tree: string,
  plan: CommittedPlan,
  ticks: readonly string[],
): Promise<string> {
  const splicer = new Splicer(plan.document)
  const splices = ticks.flatMap((id) => splicer.mark(id, "done") ?? [])
  const input = splicedBytes(plan, splices).toString("latin1")
  const blob = await git(worktree, ["hash-object", "-w", "--no-filters", "--stdin"], { input, encoding: "latin1" })
  return editTree(worktree, {}, tree, new Map([[toRaw(path), `${plan.mode} blob ${blob.trim()}`]]))
}
