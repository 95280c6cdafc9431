// Listing: real OpenCode 2 plays one session of 20 messages, whose rows are then copied to 1,000 and 10,000 sessions, a
// minute apart. The figures are medians of whole `logbook` processes on Node, run in turn with those they are compared
// to. Watching: the time from the end of a turn, as the host stored it, to that event's line from
// `logbook --watch --json`; then the watcher's CPU time, from /proc, over thirty seconds in which nothing happens.
// Under load: real OpenCode 2 holds 2 and then 200 sessions in mid-turn, each with a plan of 20 tasks, while one of them
// updates its plan about ten times a second. The figure is the watcher's CPU time for each of those updates.
import { Database } from "bun:sqlite"
import { logbookCommand, startLogbook } from "../test/harness/cli.ts"
import { scratchHome } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { until } from "../test/harness/until.ts"
import { begin, times, working } from "../test/sessions/scenes.ts"
import { idleCPU, median } from "./measure.ts"
import { multiply } from "./multiply.ts"

const RUNS = 5
const TURNS = 10
/** A watcher that falls idle spends up to 200 ms more in its first seconds, and then next to nothing. */
const SETTLING_SECONDS = 10
const QUIET_SECONDS = 30
const BUSY_SECONDS = 10

function measure(command, options) {
  const start = performance.now()
  const { exitCode, stdout, stderr, resourceUsage } = Bun.spawnSync(command, options)
  const ms = performance.now() - start
  if (exitCode !== 0 || !stdout.includes("Benchmark")) throw new Error(`${command.join(" ")} failed: ${stderr}`)
  return { ms, bytes: resourceUsage.maxRSS }
}

async function listing(home) {
  const host = await startHost({ home, plugin: false })
  const id = await host.create({ title: "Benchmark" })
  for (let turn = 0; turn < 10; turn++) await host.run(id)
  await host.stop()

  const [small, large] = [1000, 10_000].map((size) => ({
    cwd: host.project,
    env: { ...home.env, OPENCODE_DB: multiply(home.database, `${home.root}/${size}.db`, size) },
  }))
  const ours = logbookCommand([], "node")
  const round = () => ({
    small: measure(ours, small),
    large: measure(ours, large),
    theirs: measure([host.binary, "session", "list", "--standalone"], large),
  })
  round() // Fills the caches of both.
  const rounds = Array.from({ length: RUNS }, round)
  const ms = (name) => median(rounds.map((each) => each[name].ms))
  const memory = Math.max(...rounds.map((each) => each.large.bytes)) / 1e6
  return [
    { name: "List 1,000 sessions", value: ms("small"), unit: "ms" },
    { name: "List 10,000 sessions", value: ms("large"), unit: "ms" },
    { name: "Listing time, 10,000 against 1,000 sessions", value: ms("large") / ms("small"), unit: "×", atMost: 1.5 },
    { name: "Memory to list 10,000 sessions", value: memory, unit: "MB", atMost: 150 },
    { name: "opencode session list --standalone, 10,000 sessions", value: ms("theirs"), unit: "ms" },
    { name: "Listing speed against OpenCode's own", value: ms("theirs") / ms("large"), unit: "×", atLeast: 3 },
  ]
}

/** In the database of 10,000 sessions that `listing` left in `home`. */
async function watching(home) {
  const env = { ...home.env, OPENCODE_DB: `${home.root}/10000.db` }
  const host = await startHost({ home, env })
  const watcher = startLogbook(["--watch", "--json"], { env, runtime: "node" })
  const database = new Database(env.OPENCODE_DB, { readonly: true })
  const sees = (id, state) =>
    until(() => watcher.events().findLast(({ session }) => session?.id === id)?.session.state === state)
  try {
    await until(() => watcher.events().length > 0)
    const delays = []
    for (let turn = 0; turn < TURNS; turn++) {
      const { id, release } = await working(host)
      await sees(id, "working")
      release()
      await sees(id, "idle")
      delays.push(Date.now() - database.query("SELECT time_idle FROM session_v2 WHERE id = ?").get(id).time_idle)
    }
    const figures = [
      { name: `Watcher's delay, worst of ${TURNS}`, value: Math.max(...delays), unit: "ms", atMost: 250 },
    ]
    if (process.platform !== "linux") return figures

    await Bun.sleep(SETTLING_SECONDS * 1000)
    const share = await idleCPU([watcher.child.pid], QUIET_SECONDS)
    return [...figures, { name: "Watcher's CPU while nothing happens", value: share, unit: "%", atMost: 0.5 }]
  } finally {
    database.close()
    await Promise.all([watcher.stop(), host.stop()])
  }
}

async function underLoad() {
  const host = await startHost({ snapshots: false })
  const plan = call("tasks", { tasks: Array.from({ length: 20 }, (_, index) => `Task ${index + 1}`) })
  let held = 0

  async function cpuPerUpdate(running) {
    for (; held < running - 1; held++) await working(host, "Held", [plan])
    const watcher = startLogbook(["--watch", "--json"], { env: host.home.env, runtime: "node" })
    await until(() => watcher.events().length > 0)
    let updates = 0
    const update = async () => {
      await Bun.sleep(60) // The round itself takes the rest of a tenth of a second.
      return call("tasks", { update: [{ id: "T1", status: "in_progress", summary: `Step ${++updates}` }] })
    }
    const writer = await begin(host, "Writer", [plan, ...times(10_000, update)])
    await until(() => updates > 20)
    const before = updates
    const share = await idleCPU([watcher.child.pid], BUSY_SECONDS)
    const measured = updates - before
    await until(() => watcher.output.stdout.includes(`Step ${updates}"`), "the watcher to keep up")
    await Promise.all([host.interrupt(writer), watcher.stop()])
    return { share, ms: (share * BUSY_SECONDS * 10) / measured }
  }

  try {
    const [few, many] = [await cpuPerUpdate(2), await cpuPerUpdate(200)]
    return [
      { name: "Watcher's CPU while one of 2 running sessions writes", value: few.share, unit: "%" },
      { name: "Watcher's CPU while one of 200 running sessions writes", value: many.share, unit: "%" },
      { name: "Watcher's CPU for an update, 200 against 2 running", value: many.ms / few.ms, unit: "×", atMost: 2 },
    ]
  } finally {
    await host.stop()
  }
}

export default async function sessions() {
  const home = scratchHome()
  try {
    return [
      ...(await listing(home)),
      ...(await watching(home)),
      ...(process.platform === "linux" ? await underLoad() : []),
    ]
  } finally {
    home.remove()
  }
}
