// What the demo's scripted model says and does.
import { join } from "node:path"
import { runGit } from "../test/harness/git.ts"
import { write } from "../test/harness/home.ts"
import { call } from "../test/harness/model.ts"
import { SHOP } from "./shop.ts"

const PROMPT = "Product search is slow. Get its p95 under 100 ms, and log your experiments."
const REVIEW = "Check that the migration can run while the shop is open."
const AFTERWORD = "I am a scripted model, so I have no more to say. Try /tasks or /research, and quit with ctrl+c."

const PLAN = [
  { id: "T1", summary: "Record a baseline", status: "in_progress" },
  { id: "T2", summary: "Find what makes it fast" },
  { id: "T2.1", parent_id: "T2", summary: "Try a trigram index" },
  { id: "T2.2", parent_id: "T2", summary: "Try a result cache" },
  { id: "T2.3", parent_id: "T2", summary: "Batch lookups", check: "node --test" },
  { id: "T2.4", parent_id: "T2", summary: "Tune the batch size", check: "node --test" },
  { id: "T3", summary: "Review the migration" },
  { id: "T4", summary: "Deploy to staging", depends_on: ["T3"] },
]

const BATCHING = `const { batch } = settings
  return Array.from({ length: Math.floor(ids.length / batch) }, (_, n) => ids.slice(n * batch, (n + 1) * batch))`
const UNCAPPED = "const { batch } = settings"
const CAPPED = `${UNCAPPED}\n  ids = ids.slice(0, 1000)`

const say = (text, ...calls) => ({ text, calls })
const read = (path) => call("read", { path })
const edit = (oldString, newString) => call("edit", { path: "search.js", oldString, newString })
const done = (ids) => call("tasks", { done: ids })
const update = (...changes) => call("tasks", { update: changes })
const log = (type, fields) => call("research_log", { type, ...fields })
const run = (name, fields) => call("research_run", { name, command: "node bench.js", ...fields })
const resize = (from, to) => edit(`batch: ${from}`, `batch: ${to}`)
const runBatches = (batch) => run(`Batches of ${batch}`, { approach_id: "A3", params: { index: "trigram", batch } })

const replies = (host) => [
  say("This is a scripted model, and its figures are made up. First, a plan.", call("tasks", { tasks: PLAN })),
  [read("search.js")],
  say(
    "Each search scans the whole table. How slow is that?",
    run("Baseline", { goal: "min p95_ms", params: { index: "none" } }),
  ),
  [done("T1"), log("approach", { id: "A1", title: "Index the names" })],
  [edit('"none"', '"trigram"'), run("Trigram index", { approach_id: "A1", params: { index: "trigram" } })],
  say(
    "The index halves it. A cache might do the rest.",
    log("approach", { id: "A1", status: "succeeded" }),
    log("approach", { id: "A2", title: "Cache whole results" }),
    done("T2.1"),
  ),
  [
    edit("cache: false", "cache: true"),
    run("Result cache", { approach_id: "A2", params: { index: "trigram", cache: true } }),
  ],
  say(
    "Too few searches repeat for a cache. The time that is left goes to one price query for each row.",
    edit("cache: true", "cache: false"),
    log("approach", { id: "A2", status: "failed", description: "Nearly every search is unique." }),
    log("approach", { id: "A3", title: "Batch the price lookups" }),
    update({ id: "T2.2", status: "cancelled", note: "Ran out of memory" }, { id: "T2.3", status: "in_progress" }),
  ),
  [resize(1, 20)],
  [edit("return ids.map((id) => [id])", BATCHING), done("T2.3")],
  say("The check caught a bug: the last, shorter batch is lost.", edit("Math.floor", "Math.ceil"), done("T2.3")),
  [runBatches(20)],
  [resize(20, 100), runBatches(100)],
  say("That is under the target. One larger size, to be sure.", resize(100, 500), runBatches(500)),
  [
    resize(500, 100),
    log("decision", { question: "Which batch size?", choice: "100", reasoning: "Larger batches wait on slow rows." }),
    log("insight", { text: "Price lookups cost as much as the search itself.", evidence: "187 ms became 84 ms." }),
    log("approach", { id: "A3", status: "succeeded" }),
    done("T2.4,T2"),
  ],
  [host.delegate("Migration review", REVIEW)],
  say("The migration is safe. A cap on the results would spare it some load.", edit(UNCAPPED, CAPPED)),
  [update({ id: "T4", status: "blocked", note: "Needs a deploy token" }), done("T3")],
  say("The final pass caught it: the cap broke two earlier tasks.", edit(CAPPED, UNCAPPED), done("T2.3,T2.4")),
  "The p95 is down from 412 ms to 84 ms. To deploy it, I need a token for staging.\n\nTry /tasks and /research, or click a task. Quit with ctrl+c to see the rest.",
]

const REVIEWER = [
  call("tasks", { tasks: ["Read the migration", "Look for locks"] }),
  [read("migration.sql"), done("T1")],
  done("T2"),
  "The index is built concurrently, so it locks nothing.",
]

/** Readies a session. `play` runs it to its end, and waits for `before(reply)` ahead of each of the model's replies. */
export async function stage(host) {
  const directory = host.home.project("shop")
  for (const [name, text] of Object.entries(SHOP)) write(join(directory, name), text)
  runGit(directory, "add", "--all")
  runGit(directory, "commit", "--message=Add product search")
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
