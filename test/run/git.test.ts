// The run's worktrees and branches, in real git and with no OpenCode.
import { afterAll, expect, test } from "bun:test"
import { execSync } from "node:child_process"
import { chmodSync, rmSync } from "node:fs"
import { join } from "node:path"
import { projectOf } from "../../src/common/project.ts"
import { linkTo } from "../../src/plan/mirror/link.ts"
import { GitRepository } from "../../src/runner/git/repository.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(() => home.remove())
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n"
let projects = 0

async function startRun(files = {}, settings = {}) {
  const top = join(home.root, `p${++projects}`)
  for (const [path, content] of Object.entries({ "PLAN.md": "- [ ] a\n- [ ] b\n", ...files }))
    write(join(top, path), content)
  makeRepository(top)
  const git = (...args) => runGit(top, ...args)
  for (const setting of Object.entries(settings)) git("config", ...setting)
  const setUps = []
  const repository = new GitRepository({
    ...{ checkout: projectOf(top), link: linkTo(top, "PLAN.md"), branch: "run", start: git("rev-parse", "HEAD") },
    ...{
      carried: [],
      asideFolder: `${top}-aside`,
      runs: { read: () => [{ wrote: ["report.md", "test.log"] }] },
      forget: async () => {},
    },
    setUp: async (_, worker) => void setUps.push(worker),
  })
  await repository.makeBranch()
  const joinTip = async (worker) => repository.worktree(worker).join(await repository.tip(), `job-${worker}`)
  return {
    git,
    setUps,
    hasOtherConfig: async () => repository.hasOtherConfig(await repository.tip()),
    joinTip,
    /** The worker runs this script in its worktree. */
    async work(worker, script, edited) {
      const worktree = repository.worktree(worker)
      if (!worktree.exists()) await joinTip(worker)
      worktree.lend(`job-${worker}`)
      const output = execSync(script, { cwd: worktree.directory, env: home.env, encoding: "utf8" })
      await worktree.save(edited)
      return output
    },
    /** Gives the conflicts, and lands the work if there are none. */
    async merge(worker) {
      const [{ tree, conflicts }, parent] = [await joinTip(worker), await repository.tip()]
      if (conflicts.length > 0) return conflicts
      const ticked = await repository.tickedTree(tree, parent, [`T${worker}`])
      await repository.land(await repository.commit(ticked, parent, "Job"), parent)
      return []
    },
  }
}

/** Two jobs work side by side, and the first is merged. */
async function race(files, first, second, settings) {
  const run = await startRun(files, settings)
  await Promise.all([run.work(1, first), run.work(2, second)])
  expect(await run.merge(1)).toEqual([])
  return run
}

test("a rename, an edit, a mode and a link of two jobs are all merged, with ticks on neighbouring lines", async () => {
  const run = await race({ a: LINES, tool: "x" }, "mv a b; chmod +x tool", "echo 9 >> a; ln -s tool link")
  expect(await run.merge(2)).toEqual([])
  expect(run.git("ls-tree", "--format=%(objectmode) %(path)", "run")).toBe(
    "100644 PLAN.md\n100644 b\n120000 link\n100755 tool",
  )
  expect([run.git("show", "run:b"), run.git("show", "run:PLAN.md")]).toEqual([`${LINES}9`, "- [x] a\n- [x] b"])
})

test.each([
  ["an edit of a deleted file", "rm a", "echo mine >> a"],
  ["a binary file", "printf 'x\\0' > a", "printf 'mine\\0' > a"],
  ["a file where a folder is", "mkdir c; echo x > c/d", "echo mine > c"],
  ["a folder where a file is", "echo x > c", "mkdir c; echo mine > c/d"],
  ["a file where a link is", "ln -s a c", "echo mine > c"],
  ["a file that both renamed", "mv a b", "mv a c; echo mine >> c"],
])("%s: there is a conflict, and it names the file with the job's side", async (_, first, second) => {
  const run = await race({ a: LINES }, first, second)
  const conflicts = await run.merge(2)
  const holders = (await run.work(2, "grep -rl mine . --exclude=.git")).trim().split("\n")
  expect(conflicts.some((path) => holders.some((holder) => `${holder}/`.startsWith(`./${path}/`)))).toBe(true)
})

test("markers that a worker leaves in are a conflict again, also with CRLF", async () => {
  const run = await race({ a: LINES }, "printf 'x\\r\\n' >> a", "printf 'y\\r\\n' >> a", { "core.autocrlf": "true" })
  expect(await run.merge(2)).toEqual(["a"])
  await run.work(2, "touch other")
  expect(await run.merge(2)).toEqual(["a"])
  await run.work(2, "sed -i.old '/^[<=>]/d' a; rm a.old")
  expect([await run.merge(2), run.git("show", "run:a")]).toEqual([[], `${LINES}y\nx`])
})

test("a worktree is set up again when another job has changed a manifest, and only then", async () => {
  const run = await race({ "package.json": "{}" }, "echo '{ }' > package.json", "touch b")
  await run.merge(2)
  expect(run.setUps.toSorted()).toEqual([1, 2, 2])
})

test("a new file that a check writes is left out, unless the agent has written it", async () => {
  const run = await startRun()
  await run.work(1, "touch report.md test.log", ["report.md"])
  await run.merge(1)
  expect(run.git("ls-tree", "--name-only", "run")).toBe("PLAN.md\nreport.md")
})

test("a job's change of OpenCode's config is noticed", async () => {
  const run = await race({}, "touch a", "echo {} > opencode.json")
  expect(await run.hasOtherConfig()).toBe(false)
  await run.merge(2)
  expect(await run.hasOtherConfig()).toBe(true)
})

test("a git that is killed is not taken for a job with no work", async () => {
  const [real, fatal] = [Bun.which("git"), join(home.root, "killed/fatal")]
  const eachName = `while read name; do case $name in *job-1*) test -e ${fatal} && kill $$;; esac; echo $name | ${real} "$@"; done`
  const killed = `#!/bin/sh\ncase "$*" in *cat-file*) ${eachName};; *) exec ${real} "$@";; esac\n`
  chmodSync(write(join(home.root, "killed/git"), killed), 0o755)
  const { PATH } = process.env
  process.env.PATH = `${join(home.root, "killed")}:${PATH}`
  try {
    const run = await startRun()
    await run.work(1, "echo work > a")
    await run.joinTip(1)
    write(fatal, "")
    await expect(run.joinTip(1)).rejects.toThrow("SIGTERM")
    rmSync(fatal)
    expect([await run.merge(1), run.git("show", "run:a")]).toEqual([[], "work"])
  } finally {
    process.env.PATH = PATH
  }
})
