// The code that a check is about: a worktree's files, without the plan's file and what checks themselves write.
import { folderID, listFolder } from "../common/code/folder.ts"
import { codeID, withoutFiles } from "../common/code/id.ts"
import type { Project } from "../common/project.ts"
import type { Run } from "./runs/run.ts"

/** The code that a worktree has now. */
export interface PresentCode {
  worktree: string
  /** Whether the run was made on this very code. */
  wasRunOn(run: Run): boolean
  /** False where the code could not be read for comparing it with that run's. */
  knows(run: Run): boolean
}

/** For a reader that cannot wait for git. No run counts as made on it. */
export function unknownCode(worktree: string): PresentCode {
  return { worktree, wasRunOn: () => false, knows: () => false }
}

/** It can answer for the runs in `asked`. `all` are the project's. */
export async function readPresentCode(
  project: Project,
  asked: readonly Run[],
  all: readonly Run[],
  read: FilesReader = readFiles,
): Promise<PresentCode> {
  const planFiles = new Set(asked.filter(({ files }) => files).map(({ planFile }) => planFile))
  if (planFiles.size === 0) return unknownCode(project.worktree)
  const idWithout = await read(project)
  const ids = new Map<string | undefined, string | undefined>()
  for (const planFile of planFiles) ids.set(planFile, await idWithout(notCode(planFile, all)))
  return {
    worktree: project.worktree,
    wasRunOn: ({ files, planFile }) => files !== undefined && files === ids.get(planFile),
    knows: ({ planFile }) => ids.get(planFile) !== undefined,
  }
}

/** The paths that are no part of the code. */
export function notCode(planFile: string | undefined, runs: readonly Pick<Run, "wrote">[]): string[] {
  return [...new Set([...(planFile ? [planFile] : []), ...runs.flatMap(({ wrote = [] }) => wrote)])]
}

/** Reads a worktree's files. The result gives their id without some of them. */
export type FilesReader = (project: Project) => Promise<(without: string[]) => Promise<string | undefined>>

/** For a look at many plans at one moment: it reads each worktree once. */
export function rememberingFiles(reader: FilesReader = readFiles): FilesReader {
  const read = new Map<string, ReturnType<FilesReader>>()
  return (project) => {
    const files = read.get(project.worktree) ?? reader(project)
    read.set(project.worktree, files)
    return files
  }
}

async function readFiles(project: Project): ReturnType<FilesReader> {
  const [tree, listing] = project.git ? [await codeID(project)] : [undefined, await listFolder(project.worktree)]
  return async (without) => (tree ? withoutFiles(project, tree, without) : listing && folderID(listing, without))
}
