// What `logbook run` refuses, or shows, with no OpenCode.
import { afterAll, expect, test } from "bun:test"
import { chmodSync, existsSync, readdirSync, renameSync } from "node:fs"
import { dirname, join } from "node:path"
import { runFolder } from "../../src/runner/log.ts"
import { logbook } from "../harness/cli.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(() => home.remove())
const GIT_ONLY = dirname(Bun.which("git"))
const PLAN = "## One\n- [ ] T001 a\n  - check: `npm test`\n## Two\n- [ ] T002 b\n"
let projects = 0

function folderWith(plan = PLAN, name = "PLAN.md") {
  const directory = join(home.root, `p${++projects}`)
  write(join(directory, name), plan)
  return directory
}
const committed = (...args) => makeRepository(folderWith(...args))
const changed = (change) => () => {
  const directory = committed()
  change(directory)
  return directory
}
const run = (cwd, args, PATH = GIT_ONLY) => logbook(["run", ...args], { cwd, env: { ...home.env, PATH } })

test.each([
  ["no git", folderWith, [], "is no repository. Run `git init`"],
  ["no commit", () => ((directory) => runGit(directory, "init") && directory)(folderWith()), [], "has no commit"],
  [
    "an edited plan",
    changed((top) => write(join(top, "PLAN.md"), "- [ ] x")),
    [],
    "has uncommitted changes. Commit it",
  ],
  ["a cycle", () => committed("- [ ] T001 a (depends on T002)\n- [ ] T002 b (depends on T001)"), [], "closes a cycle"],
  [
    "a file's check that cannot fail",
    () => committed("- [ ] a\n  - check: `npm test | tail`"),
    [],
    "The check of T1 cannot fail: the pipe",
  ],
  ["a --check that cannot fail", committed, ["--check", "true"], '--check "true" cannot fail'],
  ["a file with no boxes", () => committed("Words."), [], "PLAN.md"],
  ["a bad budget", committed, ["--budget", "lots"], 'not "lots"'],
  ["no workers", committed, ["--parallel", "0"], "from 1 to 32"],
  ["a bad branch", committed, ["--branch", "a..b"], "is no name for a branch"],
  ["the person's own branch", committed, ["--branch", "main"], "main is checked out in"],
  ["a branch in the way", changed((top) => runGit(top, "branch", "logbook")), [], "beside your branch logbook"],
])("it refuses %s", async (_, make, flags, cause) => {
  const { code, stderr } = await run(make(), ["PLAN.md", ...flags])
  expect([code, stderr]).toEqual([64, expect.stringContaining(cause)])
})

test("OpenCode 1 alone cannot be used", async () => {
  const old = write(join(home.root, "old/opencode"), "#!/bin/sh\necho 1.19.5\n")
  chmodSync(old, 0o755)
  const directory = committed()
  const { code, stderr } = await run(directory, ["PLAN.md"], `${dirname(old)}:${GIT_ONLY}`)
  expect([code, stderr]).toEqual([69, expect.stringContaining("needs OpenCode 2, and only OpenCode 1.19.5 is on PATH")])
  expect(runGit(directory, "branch")).toBe("* main")
})

test("--dry-run shows the jobs and every command, and writes nothing", async () => {
  const name = "specs/001 Café $(x)/tasks.md"
  const directory = committed(PLAN, name)
  const runs = join(home.env.XDG_STATE_HOME, "opencode-logbook/runs")
  const stored = () => (existsSync(runs) ? readdirSync(runs) : [])
  const before = stored()
  const { code, stdout } = await run(directory, [
    name,
    "--dry-run",
    "--setup",
    "npm ci",
    "--check",
    "npm run lint",
    "--budget",
    "5",
  ])
  expect([code, stdout]).toEqual([
    0,
    `${name} → logbook/specs-001-café-x-tasks
2 tasks in 2 jobs · one at a time · at most $5.00

  1  One
     T001 a
  2  Two  after 1
     T002 b

Commands
  $  npm ci
     sets each worktree up
  $  npm test
     checks T001, before each merge from then on
  $  npm run lint
     before any work, and before each merge
  Agents may add checks of their own. Your permission rules hold for every check.
`,
  ])
  const { jobs } = JSON.parse((await run(directory, [name, "--dry-run", "--json"])).stdout)
  expect(jobs[1]).toEqual({
    title: "Two",
    tasks: ["T002"],
    after: [0],
    state: "waiting",
    attempts: 0,
    sessionID: null,
    commit: null,
    reason: null,
  })
  expect([runGit(directory, "branch"), stored()]).toEqual(["* main", before])
})

test("a run's log is found after the project's folder was renamed", () => {
  const directory = committed()
  const folder = runFolder(directory, "PLAN.md", home.env)
  write(join(folder, "runner.json"), {})
  const note = `import { noteWhereabouts } from ${JSON.stringify(join(ROOT, "src/common/whereabouts.ts"))}; noteWhereabouts(".")`
  Bun.spawnSync([process.execPath, "-e", note], { cwd: directory, env: home.env })
  renameSync(directory, `${directory}-renamed`)
  expect(runFolder(`${directory}-renamed`, "PLAN.md", home.env)).toBe(folder)
  expect(runFolder(committed(), "PLAN.md", home.env)).not.toBe(folder)
})
