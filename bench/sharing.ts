// What a tick of a plan's file costs the host, beside idle sessions on that file and as the file grows. Linux only.
//
// Each case has a real OpenCode 2 of its own. Every idle session has opened the file and started a task; in a worktree it
// has also finished one. A tick is a turn in which one more session calls `done`, with the half second after it. Its CPU
// is the host's whole process. For the stall, the session is fetched over HTTP without a pause during further ticks, and
// the slowest answer counts. The cases take turns, and each figure is a median.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { addWorktree, runGit } from "../test/harness/git.ts"
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { cpuMs, inTurns, median, timed } from "./measure.ts"

const FILE = "tasks.md"
const WARM_UP = 5
const RUNS = 11
/** Longer than a plan waits before it follows its file. */
const AFTERMATH_MS = 500
const ALONE = { tasks: 200, idle: 0 }
const SHARED = {
  "32 idle sessions": { tasks: 200, idle: 32 },
  "24 worktrees": { tasks: 200, idle: 24, inWorktrees: true },
}
const LARGE = { tasks: 2000, idle: 0 }

const idOf = (number) => `T${String(number).padStart(4, "0")}`

function checklist(tasks) {
  const line = (number) => `- [ ] ${idOf(number)} Port module ${number} to the new client\n`
  const heading = (number) => (number % 50 === 1 ? `\n## Part ${Math.ceil(number / 50)}\n\n` : "")
  return `# Port\n${Array.from({ length: tasks }, (_, n) => heading(n + 1) + line(n + 1)).join("")}`
}

async function prepare(host, { tasks, idle, inWorktrees }) {
  const file = write(join(host.project, FILE), checklist(tasks))
  runGit(host.project, "add", "--all")
  runGit(host.project, "commit", "--message=Plan")
  for (let n = 0; n < idle; n++) {
    const directory = inWorktrees ? addWorktree(host.project, `${host.project}-${n}`, `side-${n}`) : host.project
    const update = [{ id: idOf(tasks - 2 * n), status: "in_progress" }]
    if (inWorktrees) update.push({ id: idOf(tasks - 2 * n - 1), status: "done" })
    await host.run(await host.create({ directory }), [call("tasks", { open: FILE, update })])
  }
  const id = await host.create()
  await host.run(id, [call("tasks", { open: FILE })])

  let ticks = 0
  async function tick() {
    const [task, before] = [idOf(++ticks), cpuMs(host.pid())]
    const ms = await timed(() => host.run(id, [call("tasks", { done: task })]))
    await Bun.sleep(AFTERMATH_MS)
    if (!readFileSync(file, "utf8").includes(`[x] ${task}`)) throw new Error(`${task} was not ticked.`)
    return { ms, cpu: cpuMs(host.pid()) - before }
  }
  async function stall() {
    let [longest, isDone] = [0, false]
    const ticking = tick().finally(() => {
      isDone = true
    })
    while (!isDone) longest = Math.max(longest, await timed(() => host.api("GET", `/session/${id}`)))
    await ticking
    return { stall: longest }
  }
  return { tick, stall }
}

export default async function measure() {
  const hosts = []
  try {
    const cases = []
    for (const size of [ALONE, LARGE, ...Object.values(SHARED)]) {
      hosts.push(await startHost({ options: { handoff: false } }))
      cases.push(await prepare(hosts.at(-1), size))
    }
    const [ticks, stalls] = ["tick", "stall"].map((name) => cases.map((each) => each[name]))
    await inTurns(WARM_UP, ticks)
    const rows = [...(await inTurns(RUNS, ticks)), ...(await inTurns(RUNS, stalls))]
    const of = (index, figure) => median(rows.flatMap((row) => row[index][figure] ?? []))
    const ratio = (name, index, figure, atMost) => ({
      name,
      value: of(index, figure) / of(0, figure),
      unit: "×",
      atMost,
    })
    return [
      { name: "The CPU of a tick, with one session on a file of 200 tasks", value: of(0, "cpu"), unit: "ms" },
      { name: "  Its longest stall", value: of(0, "stall"), unit: "ms" },
      ...Object.keys(SHARED).flatMap((name, n) => [
        ratio(`The CPU of a tick beside ${name}, against alone`, n + 2, "cpu", 1.5),
        ratio("  Its longest stall", n + 2, "stall", 2),
      ]),
      ratio("The time of a tick, from 200 to 2,000 tasks", 1, "ms", 12),
    ]
  } finally {
    await Promise.all(hosts.map((host) => host.stop()))
  }
}
