// The repositories inside a worktree: submodules and nested clones. Their files are code too.
import { join } from "node:path"
import { type Project, projectOf } from "../project.ts"
import { fromRaw, type RawPath } from "./files.ts"

export type Repository = Project & Required<Pick<Project, "git">>

/** Undefined for a submodule that is not checked out, and for a linked worktree, which is other work on the same code. */
export function repositoryAt(project: Project, worktree: string, path: RawPath): Repository | undefined {
  const top = join(worktree, fromRaw(path))
  const inner = projectOf(top)
  const isLinked = [project, projectOf(worktree)].some((outer) => outer.root === inner.root)
  return inner.git && inner.worktree === top && !isLinked ? { ...inner, git: inner.git } : undefined
}
