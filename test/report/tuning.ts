// A made-up tuning of a route planner: a baseline ten times the rest, results that lie close together, slow failures.
import { join } from "node:path"
import { write } from "../harness/home.ts"

/** Each run's name, length and time in ms. */
export const RUNS = [
  ["Visit in the given order", 203184, 2],
  ["Nearest neighbour", 22880, 31],
  ["Greedy edges", 21410, 88],
  ["2-opt", 19320, 640],
  ["2-opt until it settles", 18950, 4892, "failure"],
  ["Neighbour lists", 19010, 210],
  ["Or-opt", 18610, 420],
  ["Or-opt with longer chains", 18655, 760],
  ["Anneal", 18120, 17467, "failure"],
  ["Restart from kicks", 18262, 1510],
  ["Twelve neighbours", 18251, 1620],
  ["Sixteen neighbours", 18270, 1840],
  ["Segment kicks", 18230, 1700],
  ["Skip settled cities", 18214, 1450],
  ["Typed arrays", 0, 0, "failure"],
  ["Shorter kicks", 18226, 1490],
  ["Accept ties", 18205, 1730],
  ["Two kicks at once", 18240, 1780],
  ["Cache distances", 18190, 1660],
  ["Longer budget", 18184, 1950],
  ["Reorder the moves", 18171, 1890],
]

/** Writes these events as a session's journal, a minute apart. */
export function writeJournal(directory, events, session_id = "ses_tuning") {
  const start = Date.parse("2026-03-08T22:00:00Z")
  const lines = events.map((event, index) => {
    const ts = new Date(start + index * 60_000).toISOString()
    return `${JSON.stringify({ ts, session_id, source: "agent", ...event })}\n`
  })
  write(join(directory, ".opencode/research", `${session_id}.jsonl`), lines.join(""))
  return directory
}

/** The ids count from E101, so that they cannot be mistaken for the runs' numbers. */
export function tuningEvents({ moreMetrics = 2, runs = RUNS } = {}) {
  return runs.flatMap(([name, length, time, status = "success"], index) => {
    const id = `E${101 + index}`
    const more = Array.from({ length: moreMetrics }, (_, at) => [`counter_${at + 1}`, 123456789012 + index * (at + 1)])
    const metrics = { length, time, ...Object.fromEntries(length ? more : []) }
    return [
      { type: "experiment_start", id, name },
      { type: "experiment_end", experiment_id: id, status, metrics, better: "lower" },
    ]
  })
}

export const GOAL = {
  type: "goal",
  key: "length",
  better: "lower",
  limits: [{ metric: "time", is: "<", value: 2000 }],
}

/** The same runs under a goal, after an earlier series on a small map. The slow runs are valid, but past the limit. */
export function goalEvents(endFields = () => ({})) {
  let runs = 0
  const end = ([name, length, time], index) => ({
    type: "experiment_end",
    experiment_id: `E${++runs}`,
    name,
    status: length ? "success" : "failure",
    metrics: { length, time },
    measured: true,
    ...endFields(index),
  })
  const small = [
    ["Small map, as given", 950, 1],
    ["Small map, nearest neighbour", 400, 3],
  ]
  return [GOAL, ...small.map((run) => end(run, -1)), { ...GOAL, new_series: true }, ...RUNS.map(end)]
}
