// How the journal scales from 10,000 to 100,000 events.
//
// Method: each size is a project of 20 journals that hold experiments (a start and an end with two metrics) and
// insights, all of them the agent's events, which cost most to read. Each size is measured in 5 fresh processes, the
// sizes in turn, and the median counts. A process reads the notebook once, and then times 300 `research_log` calls: a
// start that is looked up among the earlier ones, a result that is compared with the best, and an insight, in turn.
// Memory is the process's peak resident size, the runtime's own included.
import { execFileSync } from "node:child_process"
import { Events } from "../src/app/events.ts"
import { Research } from "../src/app/research/research.ts"
import { journalFile } from "../src/research/journal/paths.ts"
import { scratchHome, write } from "../test/harness/home.ts"
import { median, timed } from "./measure.ts"

const SESSIONS = 20

function event(index) {
  const run = Math.floor(index / 3)
  const id = `run-${run}`
  const metrics = { loss: 2 + Math.sin(run) - run / 1e5, memory_gb: 40 + (run % 20) }
  return [
    { type: "experiment_start", id, name: `Trial ${run % 500}`, params: { lr: (run % 97) / 1000, depth: run % 12 } },
    { type: "experiment_end", experiment_id: id, status: "success", metrics, better: "lower", summary: "It ran well." },
    { type: "insight", text: `Trial ${run} suggests that depth matters more than the learning rate.` },
  ][index % 3]
}

function fill(directory, events) {
  const each = events / SESSIONS
  for (let session = 0; session < SESSIONS; session++) {
    const lines = Array.from({ length: each }, (_, index) => {
      const ts = new Date(Date.UTC(2024, 0, 1) + (session * each + index) * 1000).toISOString()
      const line = {
        ts,
        session_id: `ses_${session}`,
        source: "agent",
        ...event(session * each * 3 + index),
      }
      return `${JSON.stringify(line)}\n`
    })
    write(journalFile(directory, `ses_${session}`), lines.join(""))
  }
}

async function measure(directory) {
  const research = new Research(directory, false, new Events())
  const read = await timed(() => research.digest("ses_new", true))
  const rounds = []
  for (let round = 0; round < 100; round++) {
    rounds.push(
      await timed(() => Promise.all([0, 1, 2].map((step) => research.log("ses_new", event(round * 3 + step))))),
    )
  }
  const { maxRSS } = process.resourceUsage()
  return { read, call: median(rounds) / 3, memory: maxRSS / 1024 }
}

export default async function () {
  const home = scratchHome()
  try {
    const runs = [1, 2, 3, 4, 5].map((run) =>
      [10_000, 100_000].map((events) => {
        const directory = home.project(`${events}-${run}`)
        fill(directory, events)
        return JSON.parse(execFileSync(process.execPath, [import.meta.path, directory], { env: home.env }).toString())
      }),
    )
    const [small, large] = [0, 1].map((size) =>
      Object.fromEntries(["read", "call", "memory"].map((key) => [key, median(runs.map((run) => run[size][key]))])),
    )
    return [
      { name: "Reading 10,000 journal events", value: small.read, unit: "ms" },
      { name: "Reading 100,000 journal events", value: large.read, unit: "ms" },
      { name: "Reading, from 10,000 to 100,000 events", value: large.read / small.read, unit: "×", atMost: 12 },
      { name: "Peak memory with 100,000 events", value: large.memory, unit: "MB", atMost: 300 },
      { name: "A research_log call after 100,000 events", value: large.call, unit: "ms" },
      {
        name: "A research_log call, from 10,000 to 100,000 events",
        value: large.call / small.call,
        unit: "×",
        atMost: 2,
      },
    ]
  } finally {
    home.remove()
  }
}

if (import.meta.main) console.log(JSON.stringify(await measure(process.argv[2])))
