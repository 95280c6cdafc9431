// `logbook run` in OpenCode 2's real background service, with the command on Node.
//
// Time: 16 jobs, each a write and a check, for which the scripted model takes 8 seconds. The peer is a shell loop that
// calls `opencode run` for each job and then runs its check. It gets its best case: a service that runs already and has
// no plugin, no worktree, no commit, and only the job's own check.
//
// Cost: the 20-task run as five jobs, against one session with no plugin and no plan, at the prices of cost.ts. A job's
// first request shares nothing with an earlier job's, though a real provider would have cached the system prompt.
//
// Scale: 10 and 100 jobs that share one check, with a model that answers at once, each in a fresh service. Linux only.
import { readFileSync } from "node:fs"
import { logbook } from "../test/harness/cli.ts"
import { call } from "../test/harness/model.ts"
import { done, planOf, put, startStage } from "../test/run/stage.ts"
import { price, priceOf } from "./cost.ts"
import { timed } from "./measure.ts"
import { FILE, TASKS } from "./twenty-tasks.ts"

const JOBS = 16
const JOB_MS = 8000
const CHECK = "test -f PLAN.md"

const idOf = (index) => `T${String(index + 1).padStart(3, "0")}`
const slowly = (...replies) => replies.map((reply) => () => Bun.sleep(JOB_MS / replies.length).then(() => reply))

async function onStage(settings, use) {
  const stage = await startStage(settings)
  try {
    return await use(stage)
  } finally {
    await stage.stop()
  }
}

async function run({ where }, ...flags) {
  const { code, stdout, stderr } = await logbook(["run", "PLAN.md", "--json", ...flags], { ...where, runtime: "node" })
  if (code !== 0) throw new Error(`The run ended with ${code}.\n${stderr}`)
  return JSON.parse(stdout).jobs
}

/** The service has served a turn, and Node has compiled the command, as on any day but the first. */
async function warmUp(stage, hasPlugin) {
  await stage.host.run(await stage.host.create({ title: "Warm" }))
  if (hasPlugin) await run(stage.project({ "PLAN.md": planOf("Warm") }))
}

function timeOfRun(parallel) {
  return onStage({}, async (stage) => {
    await warmUp(stage, true)
    const titles = Array.from({ length: JOBS }, (_, index) => `Job ${index + 1}`)
    for (const [index, title] of titles.entries())
      stage.script(title, ...slowly([put(`${idOf(index)}.txt`, "x"), done(idOf(index))], "Done."))
    const project = stage.project({ "PLAN.md": planOf(...titles.map((title) => `${title} [P]`)) })
    return timed(() => run(project, "--parallel", String(parallel)))
  })
}

function timeOfLoop() {
  return onStage({ plugin: false }, async (stage) => {
    await warmUp(stage, false)
    const ids = Array.from({ length: JOBS }, (_, index) => idOf(index))
    for (const id of ids) stage.host.model.scriptPrompt(id, slowly(put(`${id}.txt`, "x"), "Done."))
    const { where } = stage.project({ "PLAN.md": "" })
    const loop = `for id in ${ids.join(" ")}; do opencode run --title $id $id && test -f $id.txt || exit 1; done`
    return timed(async () => {
      const env = { ...where.env, PWD: where.cwd }
      if ((await Bun.spawn(["sh", "-c", loop], { ...where, env, stdout: "ignore", stderr: "ignore" }).exited) !== 0)
        throw new Error("The loop failed.")
    })
  })
}

function priceOfJobs(rereads) {
  return onStage({}, async (stage) => {
    const jobs = Array.from({ length: 5 }, (_, index) => TASKS.slice(index * 4, index * 4 + 4))
    const sections = jobs.map(
      (tasks, index) => `## Part ${index + 1}\n${tasks.map(({ summary }) => `- [ ] ${summary}\n`).join("")}`,
    )
    const files = TASKS.flatMap(({ files }) => files)
    const read = (path) => call("read", { path })
    for (const [index, tasks] of jobs.entries()) {
      const work = tasks.flatMap(({ files: [first, ...rest] }, at) => [
        at > 0 ? [done(tasks[at - 1].id), read(first)] : read(first),
        ...rest.map(read),
      ])
      const others = files.filter((path) => !tasks.some((task) => task.files.includes(path)))
      const report =
        "The handlers of these four modules use the new router now. The old one is still needed by the rest."
      stage.script(`Part ${index + 1}`, ...others.slice(0, rereads).map(read), ...work, done(tasks.at(-1).id), report)
    }
    const project = stage.project({
      "PLAN.md": sections.join("\n"),
      ...Object.fromEntries(files.map((path) => [path, FILE])),
    })
    const rounds = (await run(project)).map(({ sessionID }) => stage.host.model.rounds(sessionID))
    const reads = rounds
      .flatMap((each) => each.at(-1).messages)
      .filter(({ content }) => String(content).includes("lazy dog"))
    if (reads.length !== 80 + 5 * rereads) throw new Error(`The jobs made ${reads.length} reads.`)
    return rounds.reduce((sum, each) => sum + price(each), 0)
  })
}

function scaleOf(jobs) {
  return onStage({}, async (stage) => {
    await warmUp(stage, true)
    const project = stage.project({
      "PLAN.md": Array.from({ length: jobs }, (_, index) => `- [ ] Job ${index + 1}\n`).join(""),
    })
    const ms = await timed(() => run(project, "--check", CHECK))
    const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${stage.host.pid()}/status`, "utf8"))[1]
    return { ms: ms / jobs, megabytes: peak / 1024 }
  })
}

export default async function runs() {
  const unplanned = await priceOf({ plugin: false })
  const [fresh, rereading] = [await priceOfJobs(0), await priceOfJobs(8)]
  const [loop, one, four] = [await timeOfLoop(), await timeOfRun(1), await timeOfRun(4)]
  const [few, many] = [await scaleOf(10), await scaleOf(100)]
  return [
    {
      name: "The 20-task run as five jobs, against one session with no plan",
      value: fresh / unplanned,
      unit: "×",
      atMost: 0.6,
    },
    { name: "The same, when each job first rereads eight files", value: rereading / unplanned, unit: "×" },
    { name: `${JOBS} jobs in a shell loop`, value: loop / 1000, unit: "s" },
    { name: "With one worker", value: one / 1000, unit: "s" },
    { name: "  against the loop", value: one / loop, unit: "×", atMost: 1 },
    { name: "  against the model's own time", value: one / (JOBS * JOB_MS), unit: "×", atMost: 1.1 },
    { name: "With four workers, as fast as one", value: one / four, unit: "×", atLeast: 3 },
    { name: "The time for each of 100 jobs", value: many.ms, unit: "ms" },
    { name: "  against 10 jobs", value: many.ms / few.ms, unit: "×", atMost: 1.5 },
    { name: "The service's peak memory after 100 jobs", value: many.megabytes, unit: "MB" },
    { name: "  against 10 jobs", value: many.megabytes / few.megabytes, unit: "×", atMost: 1.5 },
  ]
}
