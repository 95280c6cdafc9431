// Kills the runner, or OpenCode's service, at seeded moments of a run, and holds the branch to what must always hold.
import assert from "node:assert/strict"
import { setTimeout as delay } from "node:timers/promises"
import fc from "fast-check"
import { logbookCommand } from "../harness/cli.ts"
import { until } from "../harness/until.ts"
import { BRANCH, planOf } from "./stage.ts"

const TITLES = ["First", "Second [P]", "Third [P]"]
const PHASES = ["baseline_started", "began", "started", "prompted", "finished", "gated", "closed", "ended"]

/** Plays one run, with up to `most` kills, and returns the kills as `victim after phase`. */
export async function killedRun(stage, seed, most) {
  const project = stage.project({ "PLAN.md": planOf(...TITLES) })
  const moment = fc.record({
    victim: fc.constantFrom("runner", "runner and its git", "service", "both"),
    phase: fc.constantFrom(...PHASES.slice(0, -1)),
    ms: fc.nat(150),
  })
  const flags = ["--parallel", "2", "--check", "test -f PLAN.md", "--setup", "echo x > built.txt"]
  const start = () =>
    Bun.spawn(logbookCommand(["run", "PLAN.md", "--json", ...flags]), {
      ...project.where,
      detached: true,
      stderr: "pipe",
    })
  const kills = []
  let runner = start()
  for (const { victim, phase, ms } of fc.sample(moment, { seed, numRuns: most, unbiased: true })) {
    const from = project.events().length
    const isDue = ({ type }) => type === phase || (type === "closed" && PHASES.indexOf(phase) < 2)
    await until(
      () => runner.exitCode !== null || project.events().slice(from).some(isDue),
      `the phase ${phase}`,
      300_000,
    )
    // The moment is the point here: it is to fall anywhere within the phase.
    await delay(ms)
    if (runner.exitCode !== null) break
    if (victim !== "service") process.kill(victim === "runner" ? runner.pid : -runner.pid, "SIGKILL")
    if (victim === "service" || victim === "both") await stage.killService()
    kills.push(`${victim} after ${project.events().findLast(({ type }) => type !== "spent").type}`)
    if (victim === "service") continue
    await runner.exited
    if (project.branches().includes(BRANCH)) checkCommits(project)
    runner = start()
  }

  const [code, stdout, stderr] = await Promise.all([runner.exited, runner.stdout.text(), runner.stderr.text()])
  const story = `seed ${seed}: ${kills.join(", ")}\n${stderr}`
  assert.equal(code, 0, story)
  const { jobs, totalCost } = JSON.parse(stdout)
  const sessions = project.events().flatMap(({ type, sessionID }) => (type === "started" ? sessionID : []))
  for (const id of sessions) stage.host.mayBreakCache(id)
  assert.deepEqual(
    jobs.map(({ state, attempts }) => [state, attempts]),
    Array(3).fill(["merged", 1]),
    story,
  )
  assert.deepEqual(sessions.toSorted(), jobs.map(({ sessionID }) => sessionID).sort(), story)
  assert.deepEqual(project.subjects().sort(), ["First", "Second", "Third"], story)
  assert.ok(totalCost > 3 * 0.11 - 1e-9, story)
  checkCommits(project)
  const left = [
    project.worktrees(),
    project.branches(),
    project.git("worktree", "list").split("\n").length,
    project.git("status", "--porcelain"),
  ]
  assert.deepEqual(left, [[], [BRANCH, "main"], 1, ""], story)
  return kills
}

/** Each commit ticks one more box, and has exactly the work of its ticks. */
function checkCommits(project) {
  for (const [index, commit] of project
    .git("rev-list", "--reverse", `main..${BRANCH}`)
    .split("\n")
    .filter(Boolean)
    .entries()) {
    const ticked = Array.from(project.onBranch("PLAN.md", commit).matchAll(/\[x\] (T\d+)/g), ([, id]) => `${id}.txt`)
    assert.equal(ticked.length, index + 1)
    assert.deepEqual(project.filesOn(commit), ["PLAN.md", ...ticked])
  }
}
