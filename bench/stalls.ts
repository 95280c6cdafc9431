// Whether a large notebook holds up the host, and how the commands scale with it.
//
// Stalls: in a fresh OpenCode 2 that has served one other project, a new project gets its first prompt, and then a turn
// that logs a result, searches the notebook and asks for the digest. Meanwhile another session is fetched over HTTP
// without a pause, and the slowest answer is the stall. Memory is the host's peak resident size (Linux only). The cases
// take turns, and the median of 5 counts. Commands: a whole `logbook` process on Node, as the median of 3.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { journalFile, journalFolder } from "../src/research/journal/paths.ts"
import { logbook } from "../test/harness/cli.ts"
import { scratchHome, write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { inTurns, median, timed } from "./measure.ts"

/** A run with two metrics takes about 420 bytes. */
const ofMegabytes = (megabytes) => ({ files: 20, runs: megabytes * 2500, metrics: 2 })
const ofMetrics = (metrics) => ({ files: 20, runs: 2000, metrics })
const CASES = {
  "no journals": { files: 0 },
  "20 MB of journals": ofMegabytes(20),
  "5,000 journals": { files: 5000, runs: 5000, metrics: 2 },
  "500 metrics of 2,000 runs": ofMetrics(500),
}

function fill(directory, { files, runs, metrics }) {
  if (files > 0) write(join(journalFolder(directory), ".gitignore"), "*\n")
  for (let file = 0; file < files; file++) {
    const session_id = `ses_${file}`
    const lines = Array.from({ length: runs / files }, (_, index) => {
      const run = (file * runs) / files + index
      const stamp = { ts: new Date(Date.UTC(2024, 0, 1) + run * 1000), session_id, source: "agent" }
      const values = Array.from({ length: metrics }, (_, key) => [
        key ? `m${key}` : "loss",
        +(2 + Math.sin(run + key)).toFixed(4),
      ])
      const params = { lr: (run % 97) / 1000, depth: run % 12 }
      const result = {
        status: "success",
        metrics: Object.fromEntries(values),
        better: "lower",
        summary: "It ran well, with no surprises.",
      }
      return [
        { ...stamp, type: "experiment_start", id: `E${run}`, name: `Trial ${run} of the sweep`, params },
        { ...stamp, type: "experiment_end", experiment_id: `E${run}`, ...result },
      ]
    })
    write(
      journalFile(directory, session_id),
      lines
        .flat()
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(""),
    )
  }
  return directory
}

async function inHost(size) {
  const host = await startHost({})
  try {
    const other = await host.create()
    await host.run(other)
    const directory = fill(host.home.project("notebook"), size)
    let stall = 0
    let isDone = false
    const asking = (async () => {
      while (!isDone) stall = Math.max(stall, await timed(() => host.api("GET", `/session/${other}`)))
    })()

    const id = await host.create({ directory })
    const firstPrompt = await timed(() => host.run(id))
    const [logged] = await host.run(id, [
      call("research_log", { type: "experiment_end", name: "One more", metrics: { loss: 9 }, better: "lower" }),
      call("research_recall", { query: "sweep" }),
      call("research_recall", {}),
    ])
    isDone = true
    await asking
    if (!logged.includes(size.files ? "worse than the best" : "baseline")) throw new Error(`Not compared: ${logged}`)
    const memory = readFileSync(`/proc/${host.pid()}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024
    return { stall, firstPrompt, memory }
  } finally {
    await host.stop()
  }
}

async function stalls(times) {
  const rows = await inTurns(
    times,
    Object.values(CASES).map((size) => () => inHost(size)),
  )
  const of = (index, figure) => median(rows.map((row) => row[index][figure]))
  return Object.keys(CASES).flatMap((name, index) => {
    if (index === 0) return [{ name: `The longest stall with ${name}`, value: of(0, "stall"), unit: "ms" }]
    return [
      {
        name: `The longest stall with ${name}, against none`,
        value: of(index, "stall") / of(0, "stall"),
        unit: "×",
        atMost: 2,
      },
      { name: "  Its first prompt, against none", value: of(index, "firstPrompt") / of(0, "firstPrompt"), unit: "×" },
      { name: "  The memory that it adds", value: of(index, "memory") - of(0, "memory"), unit: "MB", atMost: 200 },
    ]
  })
}

async function commands(times) {
  const home = scratchHome()
  const steps = { "2 to 20 MB": [2, 20].map(ofMegabytes), "50 to 500 metrics": [50, 500].map(ofMetrics) }
  const time = (command, cwd) => () =>
    timed(async () => {
      const { code, stderr } = await logbook([command], { env: home.env, cwd, runtime: "node" })
      if (code !== 0) throw new Error(stderr)
    })
  try {
    const figures = []
    for (const [step, sizes] of Object.entries(steps)) {
      const directories = sizes.map((size, index) => fill(home.project(`${step} ${index}`), size))
      for (const command of ["research", "report"]) {
        const rows = await inTurns(
          times,
          directories.map((directory) => time(command, directory)),
        )
        const [small, large] = [0, 1].map((index) => median(rows.map((row) => row[index])))
        figures.push({ name: `logbook ${command}, from ${step}`, value: large / small, unit: "×", atMost: 12 })
        figures.push({ name: "  At the larger size", value: large, unit: "ms" })
      }
    }
    return figures
  } finally {
    home.remove()
  }
}

export default async function () {
  return [...(await stalls(5)), ...(await commands(3))]
}
