// `research_run` in real OpenCode 2. OpenCode 1 is not offered it, which `scenarios.ts` checks.
import { expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { rule } from "../checks/support.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { KEYS } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { lastRound, toolNames, useHost } from "../host/helpers.ts"
import { journal } from "./project.ts"

const host = useHost({
  version: 2,
  config: { permissions: [rule("touch denied*", "deny"), rule("touch asked*", "ask")] },
})

const run = (name, rest) => call("research_run", { name, command: "sh bench.sh", ...rest })
const edit = (length, time) =>
  call("write", { path: "bench.sh", content: `echo "length ${length}"\necho "time: ${time} ms"\n` })
const lastLine = (text) => text.split("\n").at(-1)
const cli = async (cwd, ...args) => (await logbook(["research", ...args], { env: host.home.env, cwd })).stdout
const started = (directory, id) => journal(directory, id).filter(({ type }) => type === "experiment_start")

async function begin(...replies) {
  const id = await host.create()
  host.model.script(id, replies)
  await host.send(id, "Go on.")
  return id
}

test("edits and runs in one message are measured in order, judged by the goal, shown and restored", async () => {
  const directory = host.project
  const id = await host.create()
  const results = await host.run(id, [
    [
      ...[edit(200, 10), run("baseline", { goal: "min length, time < 2000" })],
      ...[edit(100, 900), run("2-opt")],
      ...[edit(50, 4000), run("annealing")],
    ],
  ])
  expect(results[1]).toBe("length 200\ntime: 10 ms\nE1: length 200 is the baseline.")
  expect([results[3], results[5]].map(lastLine)).toEqual([
    'E2: length 100 is a new best: -50.0% from 200 by E1 "baseline".',
    'E3: length 50 cannot be best: 4000 ms breaks the limit time < 2000. The best length is 100 by E2 "2-opt".',
  ])

  const { goal, experiments, metrics } = JSON.parse(await cli(directory, "--json"))
  expect(goal.text).toBe("min length, time < 2000")
  expect(Object.keys(metrics)).toEqual(["length", "time", "wall_s"])
  expect(experiments[1]).toMatchObject({
    measured: true,
    command: "sh bench.sh",
    dirty: true,
    branch: expect.any(String),
  })
  expect(runGit(directory, "status", "--porcelain")).toBe("?? bench.sh")

  const tui = host.tui(id)
  await tui.shows(/◎ min length, time < 2000.*★ length +200 → 100.*measured in E2.*not the code that is there now/s)
  tui.type("/research")
  await tui.shows("Open the research notebook")
  tui.type(KEYS.enter)
  await tui.shows(/Goal.*min length, time < 2000.*! E3 annealing/s)
  runGit(directory, "gc", "--prune=now")
  const code = () => readFileSync(join(directory, "bench.sh"), "utf8")
  async function press(key, dialog, outcome) {
    tui.type(key)
    await tui.shows(dialog)
    tui.type(KEYS.enter)
    await tui.shows(outcome)
  }
  await press("d", "Compare with the baseline", /length +200 +100.*-echo "length 200".*\+echo "length 100"/s)
  await press("r", "your files are kept", /Restored the code of E2.*modified +bench\.sh.*It ran as: sh bench\.sh/s)
  expect(code()).toContain("length 100")
  tui.type(KEYS.escape)
  await tui.shows("it is the code that is there now")
  tui.type("u")
  await tui.shows("Undid the restore of E2")
  expect(code()).toContain("length 50")
  await tui.close()
})

test("a run that is sent to the background is waited for, and one that another session edits has no code", async () => {
  const directory = host.home.project("busy")
  write(join(directory, "size.txt"), "5")
  const command = "until test -e .git/go; do sleep 0.05; done; echo size $(cat size.txt)"
  const id = await host.create({ directory })
  const results = host.run(id, [[run("slow", { command, goal: "min size" }), run("next", { command: "echo size 3" })]])
  await until(() => started(directory, id).length)
  await host.api("POST", `/session/${id}/background`)
  await host.run(await host.create({ directory }), [call("write", { path: "size.txt", content: "4" })])
  expect(started(directory, id)).toHaveLength(1)
  write(join(directory, ".git/go"), "")
  const [slow, next] = await results
  expect(slow).toMatch(/E1: size 4 is the baseline\. Warning: its code is unknown, since size\.txt changed/)
  expect(next).toMatch(/E2: size 3 is a new best(?!.*unknown)/)
})

test("in a worktree, a benchmark that prints as hyperfine does and leaves a log is measured, and known again", async () => {
  const directory = addWorktree(host.home.project("timed"), join(host.home.root, "tuning"), "tuning")
  const script = (time) => `date +%s%N >> bench.log\nprintf '  Time (\\033[1mmean\\033[0m ± σ):   ${time}\\n'\n`
  const [slow, fast] = ["1.5 s ± 0.1 s", "900.0 ms ± 2.0 ms"].map((time) =>
    call("write", { path: "bench.sh", content: script(time) }),
  )
  const results = await host.run(await host.create({ directory }), [
    [slow, run("baseline", { goal: "min time" }), fast, run("cache"), run("once more")],
  ])
  expect(results[3]).toContain("time 0.9 s is a new best: -40.0% from 1.5 s")
  expect(results[4]).toMatch(/It repeats E\d+\.$/)
  const { experiments } = JSON.parse(await cli(directory, "--json", "--session", "."))
  expect(experiments.map(({ name }) => name)).toEqual(["baseline", "cache", "once more"])
})

test("a crash, a time-out and a missing metric are failed runs that say why, in bounded output", async () => {
  const results = await host.run(await host.create(), [
    run("crash", { command: "echo loss 1; echo Segfault >&2; exit 139", goal: "min loss" }),
    run("slow", { command: "echo loss 1; sleep 30", timeout: 1000 }),
    run("silent", { command: "echo acc=0.9" }),
    run("talkative", { command: "echo loss 7; seq 100000" }),
  ])
  expect(results[0]).toMatch(/Segfault\nE\d+ failed: it exited with 139\. Found: loss=1 wall_s=/)
  expect(results[1]).toContain("failed: it timed out after 1s")
  expect(results[2]).toMatch(/failed: the output has no line such as "loss: 1.5"\. Found: acc=0.9/)
  expect(results[3]).toMatch(/^… \(all of it is in \/.*100000\nE\d+: loss 7 is the baseline\.$/s)
  expect(results[3].length).toBeLessThan(1000)
})

test("a command that is denied or rejected does not run, and logs nothing", async () => {
  const id = await begin(
    run("no", { command: "true && touch denied" }),
    run("maybe", { command: "touch asked" }),
    run("next", { command: "true" }),
  )
  const request = await until(async () => (await host.permissions(id))[0])
  expect(JSON.stringify(request)).toContain("touch asked")
  await host.permit(id, request.id, "reject")
  await host.wait(id)
  expect(["denied", "asked"].filter((file) => existsSync(join(host.project, file)))).toEqual([])
  expect(journal(host.project, id)).toEqual([])
})

test("a run shows while it runs, and an interrupt leaves no result", async () => {
  const id = await begin(run("endless", { command: "echo loss 0; sleep 60" }))
  await until(() => started(host.project, id).length)
  await host.interrupt(id)
  const end = await until(() => journal(host.project, id).find(({ type }) => type === "experiment_end"))
  expect(end).toMatchObject({ status: "partial", summary: "it was interrupted" })
  expect(end).not.toHaveProperty("metrics")
})

test("the plan agent is not offered it", async () => {
  const id = await host.create({ agent: "plan" })
  await host.run(id)
  expect(toolNames(lastRound(host, id))).toContain("research_log")
  expect(toolNames(lastRound(host, id))).not.toContain("research_run")
})

test("outside git a run is still logged", async () => {
  const directory = join(host.home.root, "no-git")
  mkdirSync(directory)
  write(join(directory, "bench.sh"), "echo '{\"loss\": 0.5}'")
  await host.run(await host.create({ directory }), [run("baseline", { goal: "min loss", repeat: 2 })])
  const [experiment] = JSON.parse(await cli(directory, "--json")).experiments
  expect(experiment).toMatchObject({ measured: true, status: "success", metrics: { loss: 0.5 }, runs: 2 })
  expect(experiment).not.toHaveProperty("snapshot")
})
