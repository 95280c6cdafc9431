// What logging adds to the bill of 20 experiments in real OpenCode 2, as a multiple of the same run through the shell.
//
// An experiment is one message: an edit of a 4 kB file and a run that prints 8 lines. Logbook is loaded in every case,
// and the prices are those of `cost.ts`. `research_log` gets its best case: a result goes out with the next
// experiment's message, so it costs no round, and it has no summary.
import { join } from "node:path"
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"

const COUNT = 20
const COMMAND = "sh bench.sh"
const GOAL = "min length, time < 2000"
// It counts its runs and does not read the code, as the host does not make the shell wait for the edit beside it.
const BENCH = `run=$(cat .git/runs 2>/dev/null || echo 0); echo $((run + 1)) > .git/runs
for map in north south east west city rural; do echo "solved the $map map"; done
echo "length $((20000 - run * 50 + run % 3 * 120))"; echo "time $((900 + run * 40))"
`

const setting = (index) => `const NEIGHBOURS = ${index + 4} // How many nearby stops each move tries`
const described = (index) => ({ name: `Try ${index + 5} neighbours`, params: { neighbours: index + 5 } })
const edit = (index) => call("edit", { path: "planner.js", oldString: setting(index), newString: setting(index + 1) })
const shell = call("shell", { command: COMMAND })
const log = (type, fields) => call("research_log", { type, ...fields })
const result = (index) => ({
  status: "success",
  metrics: { length: 20000 - index * 50 + (index % 3) * 120, time: 900 + index * 40 },
})

/** Each experiment's calls, after those that report the one before it. */
function script(calls, report = () => []) {
  const opening = (index) => (index > 0 ? report(index - 1) : [])
  const messages = Array.from({ length: COUNT }, (_, index) => [...opening(index), edit(index), ...calls(index)])
  return [...messages, report(COUNT - 1)].filter((message) => message.length > 0)
}

const setGoal = (index) => (index === 0 ? [log("goal", { text: GOAL })] : [])
const WAYS = {
  shell: script(() => [shell]),
  log: script(
    (index) => [...setGoal(index), log("experiment_start", described(index)), shell],
    (index) => [log("experiment_end", result(index))],
  ),
  logOnce: script(
    (index) => [...setGoal(index), shell],
    (index) => [log("experiment_end", { ...described(index), ...result(index) })],
  ),
  run: script((index) => [
    call("research_run", { ...described(index), command: COMMAND, goal: index === 0 ? GOAL : undefined }),
  ]),
}

async function play(replies) {
  const host = await startHost({})
  try {
    write(join(host.project, "planner.js"), `${setting(0)}\n${"// The rest of the route planner.\n".repeat(120)}`)
    write(join(host.project, "bench.sh"), BENCH)
    const id = await host.create({ title: "Twenty experiments" })
    const results = await host.run(id, replies, "Make the routes shorter.")
    const runs = results.filter((text) => text.includes("solved the rural map")).length
    const failure = results.find((text) => /"error"|failed/.test(text))
    if (runs !== COUNT || failure) throw new Error(`The run made ${runs} of its ${COUNT} experiments. ${failure ?? ""}`)
    return host.model.rounds(id)
  } finally {
    await host.stop()
  }
}

export async function costOfExperiments(price) {
  const prices = {}
  for (const [way, replies] of Object.entries(WAYS)) prices[way] = price(await play(replies))
  const [log, logOnce, run] = ["log", "logOnce", "run"].map((way) => prices[way] / prices.shell)
  return [
    { name: "20 experiments, research_log with a start and an end", value: log, unit: "×" },
    { name: "20 experiments, research_log with an end alone", value: logOnce, unit: "×" },
    { name: "20 experiments, research_run", value: run, unit: "×", atMost: 1.1 },
    {
      name: "What research_run adds, against a start and an end",
      value: (run - 1) / (log - 1),
      unit: "×",
      atMost: 0.5,
    },
  ]
}
