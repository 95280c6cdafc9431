// The time of `logbook summary` for a session of 1,000 steps, against one of 100. Both are played in real OpenCode 2 by
// the scripted model: each step writes a file, and every tenth finishes a task. The ratio is taken inside one process,
// as the start of the command would hide a difference.
import { Books } from "../src/app/account/books.ts"
import { shareOf } from "../src/app/account/of-sessions.ts"
import { accountLines } from "../src/cli/summary/text.ts"
import { logbook } from "../test/harness/cli.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { inTurns, median, timed } from "./measure.ts"

const SIZES = [100, 1000]
const STEPS_A_TASK = 10
const RUNS = 15

async function play(host, steps) {
  const id = await host.create()
  const tasks = Array.from({ length: steps / STEPS_A_TASK }, (_, n) => ({
    id: `T${n + 1}`,
    summary: `Write part ${n + 1}`,
  }))
  await host.run(id, [call("tasks", { tasks, update: [{ id: "T1", status: "in_progress" }] })])
  for (const task of tasks) {
    const writes = Array.from({ length: STEPS_A_TASK - 2 }, (_, n) =>
      call("write", { path: `${steps}/${task.id}-${n}.ts`, content: "export {}\n" }),
    )
    await host.run(id, [...writes, call("tasks", { done: task.id })])
    // The scripted model keeps each request, and a long session's would fill the memory.
    host.model.requests.length = 0
  }
  return id
}

export default async function measure() {
  const host = await startHost({ price: { input: 3, output: 15 } })
  const { env } = host.home
  const stateHome = process.env.XDG_STATE_HOME
  try {
    const ids = []
    for (const steps of SIZES) ids.push(await play(host, steps))
    await host.kill()

    process.env.XDG_STATE_HOME = env.XDG_STATE_HOME
    const summaryOf = async (id) => {
      using books = new Books(host.project, { env })
      return accountLines(await shareOf(books, id), 100)
    }
    if (!(await summaryOf(ids[1])).join().includes("100 of 100 tasks done"))
      throw new Error("The session did not finish.")
    const pairs = await inTurns(
      RUNS,
      ids.map((id) => () => timed(() => summaryOf(id))),
    )
    const commands = await inTurns(5, [() => timed(() => logbook(["summary", ids[1]], { env }))])
    return [
      {
        name: "Summary of 1,000 steps, against 100",
        value: median(pairs.map(([few, many]) => many / few)),
        unit: "×",
        atMost: 12,
      },
      { name: "`logbook summary` of 1,000 steps, with its start", value: median(commands.flat()), unit: "ms" },
    ]
  } finally {
    if (stateHome === undefined) delete process.env.XDG_STATE_HOME
    else process.env.XDG_STATE_HOME = stateHome
    await host.stop()
  }
}
