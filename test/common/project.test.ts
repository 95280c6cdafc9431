import { afterAll, expect, test } from "bun:test"
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { askGit, git } from "../../src/common/git.ts"
import { branchOf, projectOf, worktreesOf } from "../../src/common/project.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "logbook-project-")))
const at = (...names) => join(scratch, ...names)
afterAll(() => rmSync(scratch, { recursive: true, force: true }))

test("outside git, a folder is its own project", () => {
  mkdirSync(at("plain", ".git"), { recursive: true })
  const project = projectOf(at("plain"))
  expect(project).toEqual({ root: at("plain"), worktree: at("plain"), subfolder: "" })
  expect([branchOf(project), worktreesOf(project)]).toEqual([undefined, [at("plain")]])
})

test("subfolders, worktrees, symlinks and folders that are gone lead to the main checkout", () => {
  const root = makeRepository(at("main"))
  const worktree = addWorktree(root, at("feature"), "fix/cache")
  mkdirSync(join(worktree, "a", "b"), { recursive: true })
  symlinkSync(worktree, at("link"))
  expect(projectOf(join(root, "gone"))).toMatchObject({ root, worktree: root, subfolder: "gone" })
  expect(projectOf(at("link", "a", "b"))).toMatchObject({ root, worktree, subfolder: join("a", "b") })
  expect([root, worktree].map((each) => branchOf(projectOf(each)))).toEqual(["main", "fix/cache"])
  for (const each of [root, worktree]) expect(worktreesOf(projectOf(each))).toEqual([root, worktree])

  runGit(worktree, "checkout", "--detach")
  expect(branchOf(projectOf(worktree))).toBeUndefined()
  renameSync(worktree, at("moved"))
  expect(worktreesOf(projectOf(root))).toEqual([root])
  expect(worktreesOf(projectOf(at("moved")))).toEqual([root, at("moved")])
})

test("a bare repository is the root of its worktrees, unless a folder around it points to it", () => {
  const source = makeRepository(at("source"))
  runGit(scratch, "clone", "--bare", source, "bare.git")
  const worktree = addWorktree(at("bare.git"), at("of-bare"), "one")
  for (const each of [at("bare.git"), worktree]) expect(projectOf(each).root).toBe(at("bare.git"))

  runGit(scratch, "clone", "--bare", source, join("around", ".bare"))
  writeFileSync(at("around", ".git"), "gitdir: ./.bare\n")
  const inside = addWorktree(at("around"), at("around", "two"), "two")
  for (const each of [at("around"), at("around", ".bare"), inside]) expect(projectOf(each).root).toBe(at("around"))
})

test("a submodule is a project of its own, with its own worktrees", () => {
  const parent = makeRepository(at("parent"))
  runGit(parent, "submodule", "add", makeRepository(at("library")), "vendor/library")
  const root = join(parent, "vendor", "library")
  const worktree = addWorktree(root, at("of-submodule"), "patch")
  for (const each of [root, worktree]) expect(worktreesOf(projectOf(each))).toEqual([root, worktree])
})

test("git takes input, runs no hook, and fails with its own message", async () => {
  const root = makeRepository(at("hooked"))
  mkdirSync(join(root, ".git", "hooks"), { recursive: true })
  writeFileSync(join(root, ".git", "hooks", "reference-transaction"), `#!/bin/sh\ntouch ${at("ran")}\n`, {
    mode: 0o755,
  })
  await git(root, ["update-ref", "--stdin"], { input: "create refs/kept HEAD\n" })
  expect(await askGit(root, ["rev-parse", "refs/kept"])).toBe(runGit(root, "rev-parse", "HEAD"))
  expect(existsSync(at("ran"))).toBe(false)
  await expect(git(root, ["show", "nothing"])).rejects.toThrow(/^Cannot run git show in .*nothing/s)
  expect(await askGit(at("nowhere"), ["rev-parse", "HEAD"])).toBeUndefined()
})
