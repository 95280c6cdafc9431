// What the demo's scripted model says and does. The project and its timings are made up.
import { join } from "node:path"
import { write } from "../test/harness/home.ts"
import { call } from "../test/harness/model.ts"

const PROMPT = "Product search is slow. Get its p95 under 100 ms, and log your experiments."
const REVIEW = "Check that the migration can run while the shop is open."
const AFTERWORD = "I am a scripted model, so I have no more to say. Try /tasks or /research, and quit with ctrl+c."

const FILES = {
  "search.js": "export const search = (db, words) => db.all(`SELECT * FROM products WHERE name ILIKE $1`, words)\n",
  "migration.sql": "CREATE INDEX CONCURRENTLY products_name ON products USING gin (name gin_trgm_ops);\n",
  "bench.sh": `case $1 in
  baseline) echo "p95 412 ms" ;; trigram) echo "p95 187 ms" ;; cache) echo "out of memory" ;;
  batch-20) echo "p95 121 ms" ;; batch-100) echo "p95 84 ms" ;; batch-500) echo "p95 97 ms" ;;
esac\n`,
}

const PLAN = [
  { id: "T1", summary: "Measure the search", status: "in_progress" },
  { id: "T1.1", parent_id: "T1", summary: "Read the query path", status: "in_progress" },
  { id: "T1.2", parent_id: "T1", summary: "Record a baseline" },
  { id: "T2", summary: "Find what makes it fast" },
  { id: "T2.1", parent_id: "T2", summary: "Try a trigram index" },
  { id: "T2.2", parent_id: "T2", summary: "Try a result cache" },
  { id: "T2.3", parent_id: "T2", summary: "Batch price lookups" },
  { id: "T3", summary: "Ship it" },
  { id: "T3.1", parent_id: "T3", summary: "Review the migration" },
  { id: "T3.2", parent_id: "T3", summary: "Deploy to staging", depends_on: ["T3.1"] },
]

const say = (text, ...calls) => ({ text, calls })
const read = (path) => call("read", { path })
const log = (type, fields) => call("research_log", { type, ...fields })
const set = (statuses) => call("tasks", { update: Object.entries(statuses).map(([id, status]) => ({ id, status })) })
const attempt = (variant, name, approach_id, params) => [
  log("experiment_start", { name, approach_id, params }),
  call("shell", { command: `sh bench.sh ${variant}`, description: name }),
]
const measured = (p95_ms) => log("experiment_end", { status: "success", metrics: { p95_ms }, better: "lower" })
const batch = (size) => attempt(`batch-${size}`, `Batches of ${size}`, "A3", { index: "trigram", batch: size })

const replies = (host) => [
  say("This is a scripted model, and its figures are made up. First, a plan.", call("tasks", { tasks: PLAN })),
  [read("search.js")],
  say(
    "Each search scans the whole table. How slow is that?",
    set({ "T1.1": "done", "T1.2": "in_progress" }),
    ...attempt("baseline", "Baseline", undefined, { index: "none" }),
  ),
  [
    measured(412),
    set({ T1: "done", "T1.2": "done", T2: "in_progress", "T2.1": "in_progress" }),
    log("approach", { id: "A1", title: "Index the names" }),
  ],
  attempt("trigram", "Trigram index", "A1", { index: "trigram" }),
  say(
    "The index halves it. A cache might do the rest.",
    measured(187),
    log("approach", { id: "A1", status: "succeeded" }),
    log("approach", { id: "A2", title: "Cache whole results" }),
    set({ "T2.1": "done", "T2.2": "in_progress" }),
  ),
  attempt("cache", "Result cache", "A2", { index: "trigram", cache: true }),
  say(
    "Too few searches repeat for a cache. The time that is left goes to one price query for each row.",
    log("experiment_end", { status: "failure", summary: "Out of memory" }),
    log("approach", { id: "A2", status: "failed", description: "Nearly every search is unique." }),
    log("approach", { id: "A3", title: "Batch the price lookups" }),
    set({ "T2.2": "cancelled", "T2.3": "in_progress" }),
  ),
  batch(20),
  [measured(121)],
  batch(100),
  [measured(84)],
  say("That is under the target. One larger size, to be sure.", ...batch(500)),
  [
    measured(97),
    log("decision", { question: "Which batch size?", choice: "100", reasoning: "Larger batches wait on slow rows." }),
    log("insight", { text: "Price lookups cost as much as the search itself.", evidence: "187 ms became 84 ms." }),
    log("approach", { id: "A3", status: "succeeded" }),
    set({ T2: "done", "T2.3": "done", T3: "in_progress", "T3.1": "in_progress" }),
  ],
  [host.delegate("Migration review", REVIEW)],
  [
    call("tasks", {
      update: [
        { id: "T3", status: "blocked" },
        { id: "T3.1", status: "done" },
        { id: "T3.2", status: "blocked", note: "Needs a deploy token" },
      ],
    }),
  ],
  "The p95 is down from 412 ms to 84 ms. To deploy it, I need a token for staging.\n\nTry /tasks and /research, or click a task. Quit with ctrl+c to get the report.",
]

const REVIEWER = [
  call("tasks", { tasks: ["Read the migration", "Look for locks"] }),
  [set({ T1: "done", T2: "in_progress" }), read("migration.sql")],
  set({ T2: "done" }),
  "The index is built concurrently, so it locks nothing.",
]

/** Readies a session. `play` runs it to its end, and waits for `before(reply)` ahead of each of the model's replies. */
export async function stage(host) {
  const directory = host.home.project("shop")
  for (const [name, text] of Object.entries(FILES)) write(join(directory, name), text)
  const id = await host.create({ directory, title: "Speed up product search (scripted)" })

  async function play(before) {
    const paced = (reply) => async () => {
      await before(reply)
      return reply
    }
    host.model.scriptPrompt(REVIEW, REVIEWER.map(paced))
    await host.run(id, [...replies(host).map(paced), ...Array(100).fill(AFTERWORD)], PROMPT)
  }
  return { id, directory, play }
}
