import { afterAll, afterEach, beforeAll, expect, setSystemTime, test } from "bun:test"
import { execFileSync } from "node:child_process"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { changedFiles, codeID, trackedFiles, withoutFiles } from "../../src/common/code/id.ts"
import { keepSnapshot, writeTree } from "../../src/common/code/snapshot.ts"
import { branchOf, projectOf } from "../../src/common/project.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { ROOT, write } from "../harness/home.ts"
import { until } from "../harness/until.ts"

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "logbook-code-test-")))
const usualState = process.env.XDG_STATE_HOME
// A colon and a quote are both special in git's list of object folders.
const state = join(scratch, 'state:"1"')
const LARGE = "x".repeat(2 * 2 ** 20 + 1)
const DAY_MS = 86_400_000
let count = 0

beforeAll(() => Object.assign(process.env, { XDG_STATE_HOME: state }))
afterEach(() => {
  process.env.XDG_STATE_HOME = state
  setSystemTime()
})
afterAll(() => {
  if (usualState === undefined) delete process.env.XDG_STATE_HOME
  else process.env.XDG_STATE_HOME = usualState
  fs.rmSync(scratch, { recursive: true, force: true })
})

function at(top) {
  const project = projectOf(top)
  return {
    top,
    project,
    id: () => codeID(project),
    git: (...args) => runGit(top, ...args),
    write: (path, text = path) => write(join(top, path), text),
    remove: (path) => fs.rmSync(join(top, path), { recursive: true, force: true }),
    /** What a step changes in the code, such as "modified a.txt". */
    async changes(step) {
      const before = await codeID(project)
      step()
      const changed = await changedFiles(project, before, await codeID(project))
      return changed.map(({ change, path }) => `${change} ${path}`)
    },
    /** The tree that git would commit, which is what release 0.2 stored as the id. */
    byGit(...without) {
      const env = { PATH: process.env.PATH, GIT_INDEX_FILE: join(scratch, `index-${count++}`) }
      const run = (...args) => execFileSync("git", args, { cwd: top, env, encoding: "utf8", stdio: "pipe" }).trim()
      fs.cpSync(join(project.git.own, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true })
      run("-c", "core.safecrlf=false", "add", "--all")
      run("update-index", "--force-remove", "--", ...without)
      return run("write-tree")
    },
  }
}

function repository(files = { "a.txt": "a\n", "src/b.txt": "b\n" }, top = join(scratch, `repository-${count++}`)) {
  for (const [path, text] of Object.entries(files)) write(join(top, path), text)
  return at(makeRepository(top))
}

const filesUnder = (folder) => fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name))
const stamps = (folder) => filesUnder(folder).map((file) => [file, fs.statSync(file).mtimeMs])

function inProcess(top, body) {
  const script = `import { codeID } from ${JSON.stringify(join(ROOT, "src/common/code/id.ts"))}
    import { projectOf } from ${JSON.stringify(join(ROOT, "src/common/project.ts"))}
    const id = () => codeID(projectOf("."))
    ${body}`
  return Bun.spawn([process.execPath, "--eval", script], { cwd: top, env: { ...process.env }, stdout: "pipe" })
}

test("there is no id outside git, or if git fails", async () => {
  fs.mkdirSync(join(scratch, "plain"))
  expect(await at(join(scratch, "plain")).id()).toBeUndefined()
  const broken = repository()
  broken.write(".git/index", "Not an index, and longer than an index's header and checksum together.")
  expect(await broken.id()).toBeUndefined()
})

test.each([1, 2, 3])("after any edits, the id is the tree that git would commit (seed %i)", async (seed) => {
  const repo = repository({ a: "1", "d/b": "1", "d/e/c": "1", "kept.log": "1" })
  const paths = ["a", "d/b", "d/e/c", "d/e", "kept.log", "new.log", "n/ew", "-odd *\n名", "PLAN.md"]
  const pick = (list) => {
    seed = (seed * 48_271) % 2_147_483_647
    return list[seed % list.length]
  }
  const clear = (path) => {
    if (path === "d/e/c" && !fs.lstatSync(join(repo.top, "d/e"), { throwIfNoEntry: false })?.isDirectory()) {
      repo.remove("d/e")
    }
    repo.remove(path)
  }
  const edit = (path) => [clear(path), repo.write(path, pick(["1", "2", "3"]))]
  const steps = [
    ...[edit, edit, edit, clear, clear],
    (path) => fs.chmodSync(edit(path)[1], 0o755),
    (path) => [edit(path), repo.remove(path), fs.symlinkSync("nowhere", join(repo.top, path))],
    () => repo.write(".gitignore", pick(["*.log", "n", ""])),
    () => repo.git("add", "--all", pick(["--intent-to-add", "--verbose"])),
  ]
  for (let step = 0; step < 30; step++) {
    pick(steps)(pick(paths))
    expect(await repo.id()).toBe(repo.byGit())
  }
  expect(await withoutFiles(repo.project, await repo.id(), ["PLAN.md", "d/b"])).toBe(repo.byGit("PLAN.md", "d/b"))
})

test("the same files have the same id in another worktree, committed or not", async () => {
  const repo = repository()
  const other = at(addWorktree(repo.top, join(scratch, "other"), "other"))
  for (const each of [repo, other]) each.write("new.txt")
  other.git("add", "--all")
  other.git("commit", "--message=New")
  expect(await repo.id()).toBe(other.git("rev-parse", "HEAD^{tree}"))
  expect(await other.id()).toBe(await repo.id())
})

test("nothing is written in the repository, and only trees are kept, privately", async () => {
  process.env.XDG_STATE_HOME = join(scratch, "own-state")
  const repo = repository()
  const before = stamps(join(repo.top, ".git"))
  repo.write("secret.txt")
  await withoutFiles(repo.project, await repo.id(), ["src/b.txt"])
  await repo.changes(() => repo.write("a.txt"))
  expect(stamps(join(repo.top, ".git"))).toEqual(before)
  const objects = filesUnder(process.env.XDG_STATE_HOME).find((file) => file.endsWith("objects"))
  const types = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch-check=%(objecttype)"], {
    cwd: repo.top,
    env: { PATH: process.env.PATH, GIT_OBJECT_DIRECTORY: objects },
  })
  expect(String(types)).toMatch(/^(tree\n)+$/)
  expect(fs.statSync(join(objects, "..")).mode & 0o077).toBe(0)
})

test("Logbook's own files are left out, even if they are committed", async () => {
  const repo = repository()
  const id = await repo.id()
  for (const path of [".opencode/research/a.jsonl", "src/logbook-report.html"]) repo.write(path)
  expect(await repo.id()).toBe(id)
  repo.git("add", "--all")
  expect(await repo.id()).toBe(id)
})

test("the working files of submodules and nested clones count, and those of a linked worktree do not", async () => {
  const repo = repository()
  repo.git("submodule", "add", repository().top, "vendor/library")
  repository(undefined, join(repo.top, "tools/clone"))
  repository(undefined, join(repo.top, "tools/clone/inner"))
  for (const path of ["vendor/library/a.txt", "tools/clone/src/b.txt", "tools/clone/inner/a.txt"]) {
    expect(await repo.changes(() => repo.write(path))).toEqual([`modified ${path}`])
  }
  expect(await repo.changes(() => runGit(join(repo.top, "vendor/library"), "commit", "-am", "Edit"))).toEqual([])
  expect(await repo.changes(() => addWorktree(repo.top, join(repo.top, "trees/one"), "one"))).toEqual([])
  expect(await repo.changes(() => repo.write("trees/one/a.txt"))).toEqual([])
  const asked = ["vendor/library/a.txt", "src/b.txt", "src", "*.txt", "tools/clone/new.txt"]
  expect(await trackedFiles(repo.project, asked)).toEqual(new Set(asked.slice(0, 2)))
  expect(await repo.changes(() => repo.remove("vendor"))).toContain("deleted vendor/library/a.txt")
})

test.each(["--skip-worktree", "--assume-unchanged"])("%s hides no edit", async (mark) => {
  const repo = repository()
  repo.git("update-index", mark, "a.txt")
  expect(await repo.changes(() => repo.write("a.txt"))).toEqual(["modified a.txt"])
  expect(await repo.changes(() => repo.remove("a.txt"))).toEqual(["deleted a.txt"])
})

test.each(["--sparse-index", "--no-sparse-index"])("a sparse checkout has the whole one's id (%s)", async (flag) => {
  const repo = repository({ "in/a": "a", "out/b": "b", "out/c": "c" })
  repo.git("sparse-checkout", "set", flag, "in")
  expect(await repo.id()).toBe(repo.git("rev-parse", "HEAD^{tree}"))
  expect(await repo.changes(() => repo.write("in/a"))).toEqual(["modified in/a"])
  expect(await repo.changes(() => repo.write("out/b"))).toEqual(["modified out/b"])
})

test("a large untracked file counts by its size and time", async () => {
  const repo = repository()
  const save = (text, seconds) => () => fs.utimesSync(repo.write("data/big", text), seconds, seconds)
  expect(await repo.changes(save("small", 1))).toEqual(["added data/big"])
  const small = await repo.id()
  for (const step of [save(LARGE, 1), save(LARGE, 2), save(`${LARGE}x`, 2)]) {
    expect(await repo.changes(step)).toEqual(["modified data/big"])
  }
  expect(await repo.changes(save(`${LARGE}y`, 2))).toEqual([])
  save("small", 3)()
  expect(await repo.id()).toBe(small)
})

test("ids and snapshots work with safecrlf, autocrlf, a split index and a colon in the path", async () => {
  const repo = repository({ "dos.txt": "a\r\n", "unix.txt": "a\n" }, join(scratch, "a:b"))
  for (const name of ["autocrlf", "safecrlf", "splitIndex"]) repo.git("config", `core.${name}`, "true")
  repo.git("update-index", "--split-index")
  for (const text of ["b\r\n", "c\r\n", "a\r\n"]) {
    repo.write("dos.txt", text)
    repo.write("new.txt", `${text}mixed\n`)
    expect(await repo.id()).toBe(repo.byGit())
  }
  const files = await writeTree(repo.project)
  expect(files.tree).toBe(await repo.id())
  const commit = await keepSnapshot(repo.project, { ...files, message: "Run" })
  expect(repo.git("show", `${commit}:new.txt`)).toBe("a\nmixed")
  expect(await keepSnapshot(repo.project, { ...files, message: "Again" })).toBe(commit)
})

const hasReftable = Bun.spawnSync(["git", "init", "--ref-format=reftable", join(scratch, "reftable")]).success

test.if(hasReftable)("a repository with a reftable has an id and a branch", async () => {
  const repo = at(join(scratch, "reftable"))
  repo.write("a.txt")
  repo.git("add", "--all")
  repo.git("commit", "--message=Start")
  repo.git("switch", "--create", "fix/one")
  const other = at(addWorktree(repo.top, join(scratch, "of-reftable"), "two"))
  expect(await repo.id()).toBe(repo.git("rev-parse", "HEAD^{tree}"))
  expect([repo, other].map(({ project }) => branchOf(project))).toEqual(["fix/one", "two"])
  repo.git("switch", "--detach")
  expect(branchOf(repo.project)).toBeUndefined()
})

test("there is an id before the first commit, and in the middle of a merge", async () => {
  runGit(scratch, "init", "unborn")
  const unborn = at(join(scratch, "unborn"))
  expect(await unborn.changes(() => unborn.write("a.txt"))).toEqual(["added a.txt"])

  const repo = repository()
  for (const branch of ["one", "two"]) {
    repo.git("switch", "--create", branch, "main")
    repo.write("a.txt", branch)
    if (branch === "one") repo.remove("src")
    else repo.write("src/b.txt")
    repo.git("commit", "--all", "--message=Edit")
  }
  expect(() => repo.git("merge", "one")).toThrow()
  expect(await repo.id()).toBe(repo.byGit())
})

test.if(process.platform === "linux")("a file's name need not be UTF-8", async () => {
  const repo = repository()
  fs.writeFileSync(Buffer.concat([Buffer.from(`${repo.top}/caf`), Buffer.of(0xe9)]), "a")
  expect(await withoutFiles(repo.project, await repo.id(), ["a.txt"])).toBe(repo.byGit("a.txt"))
})

test("a call sees an edit of the same size just before it, while other calls are under way", async () => {
  const repo = repository()
  const ids = new Set()
  for (let digit = 0; digit < 10; digit++) {
    const earlier = repo.id()
    await Bun.sleep(digit * 2)
    repo.write("a.txt", `${digit}\n`)
    const [id] = await Promise.all([repo.id(), repo.id(), earlier])
    expect(id).toBe(repo.byGit())
    ids.add(id)
  }
  expect(ids.size).toBe(10)
})

test("a file that is gone for just the moment in which git would hash it is not lost from the id", async () => {
  const repo = repository()
  await repo.id()
  const [file, aside, git] = [repo.write("a.txt", "edited"), join(scratch, "aside"), Bun.which("git")]
  const hiding = `case "$*" in *--info-only*) mv ${file} ${aside}; ${git} "$@"; mv ${aside} ${file};; *) exec ${git} "$@";; esac`
  fs.chmodSync(write(join(scratch, "hiding/git"), `#!/bin/sh\n${hiding}\n`), 0o755)
  const { PATH } = process.env
  process.env.PATH = `${join(scratch, "hiding")}:${PATH}`
  await repo.id().finally(() => Object.assign(process.env, { PATH }))
  expect(await repo.id()).toBe(repo.byGit())
})

test("processes that race, are killed, and see files vanish leave a right id", async () => {
  const repo = repository()
  const churn = `const fs = require("node:fs")
    let turn = 0
    setInterval(() => (turn++ % 2 ? fs.rmSync("f" + process.pid) : fs.writeFileSync("f" + process.pid, "" + turn)), 7)
    for (;;) fs.appendFileSync(${JSON.stringify(join(scratch, "ids"))}, (await id()) + "\\n")`
  const ids = () => fs.readFileSync(join(scratch, "ids"), "utf8").split("\n").filter(Boolean)
  write(join(scratch, "ids"), "")
  const children = [1, 2, 3].map(() => inProcess(repo.top, churn))
  await until(() => ids().length >= 45).finally(() => children.map((child) => child.kill("SIGKILL")))
  await Promise.all(children.map(({ exited }) => exited))
  expect(ids()).not.toContain("undefined")
  expect(await repo.id()).toBe(repo.byGit())
})

test("a state folder that is unusable, damaged or deleted costs no id", async () => {
  const repo = repository()
  process.env.XDG_STATE_HOME = write(join(scratch, "a-file"), "")
  expect(await repo.changes(() => repo.write("a.txt"))).toEqual(["modified a.txt"])

  process.env.XDG_STATE_HOME = join(scratch, "damaged")
  const id = await repo.id()
  const without = await withoutFiles(repo.project, id, ["a.txt"])
  for (const pattern of [/-\w{12}$/, /\.json$/]) {
    for (const file of filesUnder(process.env.XDG_STATE_HOME))
      if (pattern.test(file) && fs.statSync(file).isFile()) write(file, "torn")
    expect(await repo.id()).toBe(id)
  }
  fs.rmSync(process.env.XDG_STATE_HOME, { recursive: true })
  expect(await withoutFiles(repo.project, await repo.id(), ["a.txt"])).toBe(without)
  expect(await changedFiles(repo.project, without, id)).toEqual([{ path: "a.txt", change: "added" }])
})

test("paths are taken out of an id, with the folders that they leave empty", async () => {
  const repo = repository({ a: "a", "d/e/b": "b" })
  const id = await repo.id()
  for (const paths of [[], ["no", "no/such", "a/b", "../a"]])
    expect(await withoutFiles(repo.project, id, paths)).toBe(id)
  for (const paths of [["d/e/b"], ["a", "d/e/b"]]) {
    expect(await withoutFiles(repo.project, id, paths)).toBe(repo.byGit(...paths))
  }
  expect(await withoutFiles(repo.project, "1".repeat(40), ["a"])).toBeUndefined()
})

test("an id is known for three weeks, and then cleared away", async () => {
  process.env.XDG_STATE_HOME = join(scratch, 'aging:"2"')
  const repo = repository()
  const old = await repo.id()
  repo.write("a.txt")
  const after = async (days) => {
    setSystemTime(Date.now() + days * DAY_MS)
    return changedFiles(repo.project, old, await repo.id())
  }
  expect(await after(21)).toEqual([{ path: "a.txt", change: "modified" }])
  expect(await after(7)).toBeUndefined()
})
