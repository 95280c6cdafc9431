import { readFileSync } from "node:fs"

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function timed(step) {
  const start = performance.now()
  await step()
  return performance.now() - start
}

/** Measures all cases `runs` times over, in alternating order so that drift hits them alike. Gives a row for each time. */
export async function inTurns(runs, cases) {
  const rows = []
  for (let run = 0; run < runs; run++) {
    const [row, order] = [[], [...cases.keys()]]
    for (const index of run % 2 ? order.reverse() : order) row[index] = await cases[index]()
    rows.push(row)
  }
  return rows
}

/** Returns a `timed` for runs that take turns: one runs until it calls `pause`, and only its own time counts. */
export function relay() {
  let queue = Promise.resolve()
  return async (run) => {
    let total = 0
    let handOver
    async function takeTurn() {
      const [ahead, mine] = [queue, Promise.withResolvers()]
      queue = mine.promise
      await ahead
      const start = performance.now()
      handOver = () => {
        total += performance.now() - start
        mine.resolve()
      }
    }
    await takeTurn()
    await run(() => handOver() ?? takeTurn()).finally(() => handOver())
    return total
  }
}

/** The CPU time that a process has used. Linux only. */
export function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13)
  return (Number(user) + Number(system)) * 10
}

/** The share of one core, in percent, that these processes use over some quiet seconds. */
export async function idleCPU(pids, seconds) {
  const used = () => pids.reduce((sum, pid) => sum + cpuMs(pid), 0)
  const before = used()
  await Bun.sleep(seconds * 1000)
  return (used() - before) / 10 / seconds
}
