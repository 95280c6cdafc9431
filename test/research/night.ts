// A made-up night of research, with every type of event. The report's tests and its picture use it.
import { journalFile } from "../../src/research/journal/paths.ts"
import { write } from "../harness/home.ts"

const STEPS = ["Measure the baseline", "Tune the index", "Shrink the vectors", "Cache hot queries", "Write it up"]

/** With `measured`, it has a goal and its runs are as `research_run` logs them. */
export function writeNight(directory, { measured = false } = {}) {
  const session_id = "ses_night"
  const lines = []
  let time = Date.parse("2026-03-08T22:00:00Z")
  let params = { index: "flat", threads: 4 }
  let best = 184
  let runs = 0

  function log(type, fields = {}, source = "agent") {
    time += 20_000
    lines.push({ ts: new Date(time).toISOString(), session_id, source, type, ...fields })
  }

  function step(current) {
    const status = (index) => (index < current ? "completed" : index === current ? "in_progress" : "pending")
    const todos = STEPS.map((content, index) => ({ content, status: status(index) }))
    log("progress", { todos, completed: current, total: todos.length }, "auto")
  }

  /** `result` is the latency as a multiple of the best so far, or the reason for a crash. */
  function run(approach_id, name, changes, result) {
    const id = `E${++runs}`
    log("experiment_start", { id, name, approach_id, params: { ...params, ...changes } })
    time += (7 + (runs % 5)) * 60_000
    if (typeof result === "string") {
      return log("experiment_end", { experiment_id: id, status: "failure", summary: result, metrics: { p95_ms: 0 } })
    }
    const p95_ms = Number((best * result).toFixed(1))
    const own = measured && { measured, command: "npm run bench", snapshot: Bun.SHA1.hash(name, "hex") }
    const metrics = { p95_ms, recall: Number((0.94 + p95_ms / 3600 + Math.sin(runs) / 300).toFixed(3)) }
    log("experiment_end", { experiment_id: id, status: "success", metrics, better: "lower", ...own })
    if (result < 1) [best, params] = [p95_ms, { ...params, ...changes }]
  }

  function sweep(approach, key, values, results) {
    for (const [index, value] of values.entries())
      run(approach, `Set ${key} to ${value}`, { [key]: value }, results[index])
  }

  log("session_start", {}, "auto")
  step(0)
  if (measured) log("metric", { key: "p95_ms", better: "lower", limits: [{ metric: "recall", is: ">", value: 0.95 }] })
  for (const result of [1, 1.012, 1.007]) run(undefined, "Baseline", {}, result)
  step(1)
  log("approach", { id: "A1", title: "Approximate index", description: "A flat scan reads all 2M vectors." })
  log("hypothesis", { id: "H1", approach_id: "A1", text: "A graph beats clustering at this size." })
  run("A1", "Cluster with IVF", { index: "ivf" }, 0.88)
  sweep("A1", "probes", [8, 16, 32], [1.02, 1.08, 1.17])
  run("A1", "Switch to an HNSW graph", { index: "hnsw" }, 0.79)
  log("hypothesis", { id: "H1", status: "confirmed" })
  log("decision", {
    question: "Which index?",
    choice: "HNSW",
    alternatives: ["IVF", "flat"],
    reasoning: "It is 21% faster than IVF.",
  })
  log("approach", { id: "A2", parent_id: "A1", title: "Graph parameters" })
  sweep("A2", "links", [8, 12, 24, 48, 96], [1.09, 1.03, 0.95, 1.12, "Out of memory while building"])
  sweep("A2", "beam", [200, 128, 96, 64, 48], [1.26, 1.1, 1.04, 0.91, 1.02])
  for (const id of ["A1", "A2"]) log("approach", { id, status: "succeeded" })
  step(2)
  log("approach", { id: "A3", title: "Product quantisation" })
  sweep("A3", "codes", [16, 32, 64, 128], [1.3, 1.21, 1.15, "The codebook did not converge"])
  log("approach", { id: "A3", status: "failed", description: "Re-ranking costs more than the smaller codes save." })
  log("approach", { id: "A4", title: "Narrower numbers" })
  log("direction", { from_approach_id: "A3", to_approach_id: "A4", reason: "Plain int8 needs no re-ranking." })
  run("A4", "Store vectors as float16", { type: "f16" }, 0.96)
  run("A4", "Store vectors as int8", { type: "i8" }, 0.84)
  log("blocker", { id: "B1", title: "Timings jump during backups", severity: "medium" })
  sweep("A4", "threads", [2, 6, 8, 12, 16], [1.38, 1.03, 0.97, 1.07, 1.2])
  log("blocker_resolved", { blocker_id: "B1", fix: "Pinned the benchmark to idle cores." })
  log("insight", {
    text: "Search is bound by memory bandwidth.",
    evidence: "Over 8 threads is slower; int8 gains 16%.",
  })
  log("approach", { id: "A4", status: "succeeded" })
  step(3)
  log("approach", { id: "A5", title: "Query cache" })
  sweep("A5", "cache_mb", [16, 64, 256, 512, 1024], [1.05, 1.01, 0.93, 1.02, 1.06])
  log("metric", { key: "index_size", value: 1.9, unit: "GB" })
  log("blocker", {
    id: "B2",
    title: "No production query log",
    severity: "high",
    description: "The hit rate is a guess without it.",
  })
  log("experiment_start", {
    id: `E${++runs}`,
    name: "Evict by frequency",
    approach_id: "A5",
    params: { ...params, evict: "lfu" },
  })
  write(journalFile(directory, session_id), lines.map((line) => `${JSON.stringify(line)}\n`).join(""))
  return directory
}
