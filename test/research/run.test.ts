// What `research_run` makes of outputs and of a work tree. The outputs are given; `run.host.test.ts` runs real commands.
import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { readNotebook } from "../../src/app/research/load.ts"
import { runExperiment } from "../../src/app/research/run.ts"
import { codeOf } from "../../src/research/notebook/notebook.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { benchIn } from "./bench.ts"
import { journal, projects } from "./project.ts"

const { project } = projects()

const bench = (directory) => benchIn(project, directory)

describe("repeats", () => {
  test("the same code under another name is a repeat, and no new best", async () => {
    const { measure, change, experiments } = bench()
    await measure("loss 2", { goal: "min loss", name: "baseline" })
    expect(await measure("loss 1.9", { name: "again" })).toMatch(/^E2: loss 1.9 is no clear gain.* It repeats E1\.$/)
    change()
    expect(await measure("loss 1.85", { name: "again" })).toMatch(/no clear gain.*spread by 0.1\.$/)
    expect(await measure("loss 1", { params: { lr: 2 } })).toMatch(/new best: [^.]*\.\d% from 1.85/)
    expect(new Set(experiments().map(({ snapshot }) => snapshot)).size).toBe(2)
  })

  test("what a benchmark writes is no change of its code, until someone else edits it", async () => {
    const { directory, research, change } = bench()
    let runs = 0
    const execute = async () => {
      write(join(directory, "last.log"), "x".repeat(++runs))
      write(join(directory, `runs/${runs}.json`), "{}")
      return { result: { exit: 0, timedOut: false, output: "loss 1" }, seconds: 1 }
    }
    const measure = () => runExperiment(research, { command: "./bench" }, { sessionID: "ses_a", execute })
    await measure()
    expect(await measure()).toContain("It repeats E1.")
    expect(await measure()).toContain("It repeats E2.")
    change()
    expect(await measure()).not.toContain("repeats")
    expect(await measure()).toContain("It repeats E4.")
    write(join(directory, "runs/1.json"), "edited")
    expect(await measure()).not.toContain("repeats")
  })

  test("that agree are said to, with no range or spread", async () => {
    const { measure, research } = bench()
    expect(await measure(["loss 2", "loss 2"], { goal: "min loss" })).toBe(
      "E1: loss 2 (in all 2 runs) is the baseline.",
    )
    expect(await research.digest("ses_a", true)).not.toContain("spread")
  })

  test("each metric is the median with its range, and a limit must hold in every run", async () => {
    const { measure, change } = bench()
    const runs = (...pairs) => pairs.map(([loss, time]) => `loss ${loss}\ntime: ${time}`)
    expect(await measure(runs([3, "1 s"], [9, "900 ms"], [4, "1.1 s"]), { goal: "min loss, time < 2 s" })).toBe(
      "E1: loss 4 (median of 3, 3 to 9) is the baseline. Its runs had time 0.9 to 1.1 s.",
    )
    change()
    expect(await measure(runs([1, "5 ms"], [1, "2500 ms"], [1, "7 ms"]))).toContain("2.5 s breaks the limit time < 2 s")
    change()
    expect(await measure(runs([2, "1 s"], [3, "1 s"]))).toContain("loss 2.5 (median of 2, 2 to 3) is no clear gain")
  })

  test("one bad run fails them all", async () => {
    const { measure } = bench()
    expect(await measure(["loss 1", "loss 2\nloss nan", "loss 1"], { goal: "min loss" })).toContain(
      'failed: loss is "nan", which is not a plain number, in run 2 of 3',
    )
  })
})

test("a goal is journaled once, takes the notebook's spelling, and starts no series", async () => {
  const { directory, measure, log, change } = bench()
  await log({ type: "experiment_end", name: "by hand", metrics: { "Val loss": 2 } })
  expect(await measure("val_loss=3", { goal: "min val-loss" })).toContain("Val loss 3 is worse than the best")
  change()
  await measure("val loss: 1", { goal: "min val_loss" })
  expect(journal(directory).filter(({ limits }) => limits)).toHaveLength(1)
})

test("without a goal the numbers are named, and a bad call runs nothing", async () => {
  const { measure, directory } = bench()
  for (const [input, message] of [
    [{ goal: "make it fast" }, '"min loss, time < 2000"'],
    [{ repeat: 500 }, "from 1 to 20"],
    [{ command: ["ls"] }, "command takes"],
  ]) {
    await expect(measure("loss 1", input)).rejects.toThrow(message)
  }
  expect(journal(directory)).toEqual([])
  expect(await measure("loss 1")).toMatch(/^E1: loss=1 wall_s=[\d.]+\. To compare runs, give goal/)
})

test("a claim never passes for a measurement", async () => {
  const { measure, log, experiments } = bench()
  await measure("loss 2", { goal: "min loss" })
  await log({ type: "experiment_end", experiment_id: "E1", summary: "As expected", metrics: { loss: 2 } })
  expect(experiments()[0].measured).toBe(true)
  await log({ type: "experiment_end", experiment_id: "E1", metrics: { loss: 1 } })
  const forged = {
    type: "experiment_end",
    name: "forged",
    metrics: { loss: 0 },
    measured: true,
    snapshot: "a".repeat(40),
  }
  expect(await log(forged)).toContain('left out "measured", "snapshot"')
  await measure("no numbers")
  await log({ type: "experiment_end", experiment_id: "E3", status: "success" })
  expect(experiments().map(({ measured }) => measured)).toEqual([false, false, false])
})

describe("a snapshot", () => {
  const filesOf = (directory, { snapshot }) => runGit(directory, "ls-tree", "-r", "--name-only", snapshot).split("\n")

  test("holds changed and new files, but none that is ignored or large, and touches nothing", async () => {
    const { directory } = project()
    const at = (name) => join(directory, name)
    for (const name of ["kept", "deleted", "staged"]) write(at(name), "old")
    write(at(".gitignore"), "secret\n")
    makeRepository(directory)
    runGit(directory, "config", "commit.gpgsign", "true")
    mkdirSync(at(".git/hooks"), { recursive: true })
    for (const hook of ["reference-transaction", "post-index-change", "pre-commit"]) {
      writeFileSync(at(`.git/hooks/${hook}`), `#!/bin/sh\ntouch ${at("hooked")}\n`, { mode: 0o755 })
    }
    write(at("staged"), "new")
    runGit(directory, "-c", "core.hooksPath=none", "add", "staged")
    for (const name of ["kept", "secret", "new dir/-é.txt"]) write(at(name), "new")
    write(at("weights.bin"), Buffer.alloc(3 << 20))
    makeRepository(at("nested"))
    rmSync(at("deleted"))
    const state = () => [readFileSync(at(".git/index")), runGit(directory, "for-each-ref", "refs/heads")]
    const before = state()

    const { measure, experiments } = bench(directory)
    await measure("loss 1")
    expect(state()).toEqual(before)
    expect(existsSync(at("hooked"))).toBe(false)
    runGit(directory, "gc", "--prune=now")
    const [experiment] = experiments()
    expect(filesOf(directory, experiment)).toEqual([
      ".gitignore",
      "kept",
      "nested",
      '"new dir/-\\303\\251.txt"',
      "staged",
    ])
    expect(runGit(directory, "show", `${experiment.snapshot}:kept`)).toBe("new")
    expect(runGit(directory, "rev-parse", `${experiment.snapshot}^`)).toBe(runGit(directory, "rev-parse", "HEAD"))
  })

  test("is made before the first commit, and outlives its worktree", async () => {
    const { directory } = project()
    runGit(directory, "init")
    const first = bench(directory)
    first.change()
    await first.measure("loss 1")
    expect(filesOf(directory, first.experiments()[0])).toEqual(["code.txt"])

    const root = makeRepository(project().directory)
    const other = bench(addWorktree(root, `${root}-wt`, "idea"))
    other.change()
    await other.measure("loss 1")
    runGit(root, "worktree", "remove", "--force", other.directory)
    runGit(root, "gc", "--prune=now")
    expect(filesOf(root, readNotebook(root).experiments[0])).toEqual(["code.txt"])
  })

  test("that git cannot make costs a warning, not the run", async () => {
    const { directory, measure } = bench()
    write(join(directory, ".git/index"), "damaged")
    expect(await measure("loss 1", { goal: "min loss" })).toMatch(/is the baseline\. Warning: its code was not kept/)
  })

  test("is not made for a logged result, whose commit is its code only if nothing was changed", async () => {
    const { run, change, experiments } = bench()
    await run("clean", 2)
    await run("still clean", 2)
    change()
    await run("changed", 1)
    expect(experiments().map(({ dirty }) => dirty)).toEqual([false, false, true])
    expect(experiments().map(codeOf)).toEqual([experiments()[2].commit, experiments()[2].commit, undefined])
  })
})
