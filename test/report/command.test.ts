import { expect, test } from "bun:test"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { projects } from "../research/project.ts"
import { tuningEvents, writeJournal } from "./tuning.ts"

const { home, project } = projects()

function linkedTo(target) {
  const cwd = writeJournal(project().directory, tuningEvents())
  symlinkSync(target, join(cwd, "logbook-report.html"))
  return { cwd, report: (...flags) => logbook(["report", ...flags], { env: home.env, cwd }) }
}

test("a symlink out of the project is not written through, unless the person names it", async () => {
  const outside = write(join(home.root, "notes.txt"), "Mine")
  const { report } = linkedTo(outside)
  expect(await report()).toMatchObject({
    code: 64,
    stderr: expect.stringContaining(`out of the project, to ${outside}`),
  })
  expect(readFileSync(outside, "utf8")).toBe("Mine")
  expect((await report("--out", "logbook-report.html")).code).toBe(0)
  expect(readFileSync(outside, "utf8")).toStartWith("<!doctype html>")
})

test("git ignores the page, in every worktree, and no tracked file changes", async () => {
  const root = writeJournal(makeRepository(project().directory), tuningEvents())
  const worktree = addWorktree(root, `${root}-wt`, "idea")
  for (const cwd of [worktree, root]) {
    await logbook(["report"], { env: home.env, cwd })
    expect(runGit(cwd, "status", "--porcelain", "--ignored", "--", ":!.opencode")).toBe("!! logbook-report.html")
  }
  expect(readFileSync(join(root, ".git/info/exclude"), "utf8").match(/logbook-report/g)).toHaveLength(1)
})

test("a symlink to nothing creates no file", async () => {
  const outside = join(home.root, "new.txt")
  expect([(await linkedTo(outside).report()).code, existsSync(outside)]).toEqual([64, false])
})

test("a symlink within the project is followed", async () => {
  const { cwd, report } = linkedTo("docs/report.html")
  const inside = write(join(cwd, "docs/report.html"), "")
  expect((await report()).code).toBe(0)
  expect(readFileSync(inside, "utf8")).toStartWith("<!doctype html>")
})
