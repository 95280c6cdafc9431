// What a person does with an experiment's code: compare it, bring it back, and take that back.
import { differencesFrom, hasCommit, pathsOf } from "../../common/code/differences.ts"
import { fromRaw } from "../../common/code/files.ts"
import { currentSnapshot, takeSecretsFromSnapshots } from "../../common/code/old-snapshots.ts"
import { patchBetween } from "../../common/code/patch.ts"
import type { Repository } from "../../common/code/repositories.ts"
import { type Restored, restoreFiles, type Undone, undoRestore } from "../../common/code/restore.ts"
import { messageOf, Refusal } from "../../common/errors.ts"
import { git } from "../../common/git.ts"
import type { Project } from "../../common/project.ts"
import { bestOf, codeIn } from "../../research/notebook/code.ts"
import type { Experiment, Notebook } from "../../research/notebook/notebook.ts"
import { unknownCodeText } from "../../research/present/code.ts"
import { titled } from "../../research/present/phrases.ts"

export async function restoreRun(project: Project, notebook: Notebook, experiment: Experiment): Promise<Restored> {
  const commit = await commitOf(project, notebook, experiment)
  return restoreFiles(inGit(project), commit, titled(experiment))
}

export async function undoRestoreOfRun(project: Project): Promise<Undone> {
  const undone = await undoRestore(inGit(project))
  if (!undone) throw new Refusal("There is no restore to undo in this checkout.")
  return undone
}

/** Returns the branch's commit. */
export async function makeBranchOfRun(
  project: Project,
  notebook: Notebook,
  experiment: Experiment,
  name: string,
): Promise<string> {
  await takeSecretsFromSnapshots(project)
  const commit = await commitOf(project, notebook, experiment)
  await git(project.worktree, ["branch", "--no-track", "--", name, commit]).catch((error) => {
    const reason = /fatal: (.*?)\.?$/m.exec(messageOf(error))?.[1]
    throw reason ? new Refusal(`Cannot make the branch: ${reason}. Give another name.`) : error
  })
  return commit
}

/** The patch from one's code to the other's, or why there is none. */
export async function patchOfRuns(
  project: Project,
  notebook: Notebook,
  [from, to]: readonly [Experiment, Experiment],
): Promise<{ patch: Buffer; note?: string }> {
  try {
    const commits = [await commitOf(project, notebook, from), await commitOf(project, notebook, to)] as const
    const patch = await patchBetween(inGit(project), ...commits)
    return { patch, note: patch.length === 0 ? "Their code is the same." : undefined }
  } catch (error) {
    if (error instanceof Refusal) return { patch: Buffer.alloc(0), note: error.message }
    throw error
  }
}

/** The files that are not as the best run had them, apart from what runs wrote. Undefined if that cannot be told. */
export async function driftFromBest(
  project: Project,
  notebook: Notebook,
  sessionID?: string,
): Promise<string[] | undefined> {
  const best = bestOf(notebook, sessionID)
  const commit = best && codeIn(notebook, best)
  if (!commit || !project.git) return undefined
  const differences = await differencesFrom(inGit(project), commit).catch(() => undefined)
  const paths = differences && [...pathsOf(differences), ...differences.missing].map(fromRaw)
  return paths?.filter((path) => !notebook.outputs.has(path))
}

async function commitOf(project: Project, notebook: Notebook, experiment: Experiment): Promise<string> {
  const { worktree } = inGit(project)
  const commit = codeIn(notebook, experiment)
  if (!commit) throw new Refusal(`The code of ${titled(experiment)} is not known: ${unknownCodeText(experiment)}`)
  const current = await currentSnapshot(worktree, commit)
  if (await hasCommit(worktree, current)) return current
  const advice = "If it ran in another clone, fetch it from there: git fetch PATH 'refs/logbook/*:refs/logbook/*'"
  throw new Refusal(
    `The code of ${titled(experiment)} is commit ${commit.slice(0, 12)}, which this repository lacks. ${advice}`,
  )
}

function inGit(project: Project): Repository {
  if (project.git && project.git.own !== project.worktree) return { ...project, git: project.git }
  throw new Refusal(
    `${project.worktree} is not a git checkout, so no code is kept here. Use --dir, or run git init for later runs.`,
  )
}
