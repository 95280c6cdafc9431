// The patch from one snapshot to another, with that of the repositories inside.
import { git } from "../git.ts"
import { hasCommit } from "./differences.ts"
import { CODE_PATHS, fromRaw, type RawPath } from "./files.ts"
import { type Repository, repositoryAt } from "./repositories.ts"

/** Git's own bytes. A submodule that lacks either commit shows only as their ids. */
export async function patchBetween(
  repository: Repository,
  from: string,
  to: string,
  prefix: RawPath = "",
): Promise<Buffer> {
  const { worktree } = repository
  const compare = (flags: string[], leftOut: string[] = []) =>
    git(worktree, ["diff-tree", "-r", "--ignore-submodules=none", ...flags, from, to, ...CODE_PATHS, ...leftOut], {
      encoding: "latin1",
    })
  const links = (await compare(["-z"])).matchAll(/:160000 160000 (\w+) (\w+) M\0([^\0]+)\0/g)
  const inner = new Map<string, Buffer>()
  for (const [, old = "", next = "", path = ""] of links) {
    const submodule = repositoryAt(repository, worktree, path)
    if (submodule && (await hasCommit(submodule.worktree, old)) && (await hasCommit(submodule.worktree, next))) {
      inner.set(`:(exclude,literal)${fromRaw(path)}`, await patchBetween(submodule, old, next, `${prefix}${path}/`))
    }
  }
  const flags = ["--patch", "--find-renames", `--src-prefix=a/${fromRaw(prefix)}`, `--dst-prefix=b/${fromRaw(prefix)}`]
  return Buffer.concat([Buffer.from(await compare(flags, [...inner.keys()]), "latin1"), ...inner.values()])
}
