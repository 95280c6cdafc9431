// Stages every kind of attention at once, beside work that needs nobody. For the board's test and its picture.
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { readPresence } from "../../src/sessions/presence/presence.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { begin, blockedPlan, finished, runAlone, shell, times, working } from "./scenes.ts"

/** The first `done` tasks are done, and the next is in progress. */
function plan(done, ...summaries) {
  const statusOf = (index) => (index < done ? "done" : index === done ? "in_progress" : "pending")
  return call("tasks", { tasks: summaries.map((summary, index) => ({ summary, status: statusOf(index) })) })
}

const whichDatabase = call("question", {
  questions: [
    {
      header: "Store",
      question: "Where should sessions be kept?",
      options: [
        { label: "Redis", description: "Fast, and one more service to run" },
        { label: "Postgres", description: "Already there" },
      ],
    },
  ],
})

/** `host` is the background service, configured with `askingForChanges`. Returns the sessions' ids by kind. */
export async function stageSevenKinds(host) {
  const [shop, billing] = ["shop", "billing"].map((name) => ({ directory: host.home.project(name) }))
  for (const { directory } of [shop, billing]) runGit(directory, "branch", "--move", "main")
  const login = { directory: addWorktree(shop.directory, join(host.home.root, "shop-login"), "login") }
  write(join(shop.directory, "dist/old.js"), "")
  write(join(billing.directory, "test.sh"), "echo '1 failed: rounds half a cent up'; exit 1")

  await finished(host, "Fix the flaky cart test", [plan(3, "Reproduce it", "Fix the race", "Run it 100 times")], shop)
  await working(host, "Speed up product search", [plan(1, "Profile it", "Batch price lookups", "Add a cache")], shop)
  const build = plan(2, "Add the Vite config", "Port the plugins", "Rebuild from scratch", "Compare bundle sizes")
  const loop = [plan(1, "Find the cause", "Make the test pass"), ...times(7, shell(host, "sh test.sh")), gate().reply]
  const ids = {
    retrying: await begin(host, "Translate the help pages", [{ error: 429 }, gate().reply], shop),
    looping: await begin(host, "Round invoice totals", loop, billing),
    crashed: await crash(host, "Import last year's orders", billing),
    error: await finished(host, "Upgrade the PDF library", [{ error: 400 }], billing),
    blocked: await finished(host, "Split the invoices table", [blockedPlan], billing),
    question: await begin(
      host,
      "Add single sign-on",
      [plan(0, "Choose a store", "Add the routes"), whichDatabase],
      login,
    ),
    permission: await begin(host, "Move the build to Vite", [build, shell(host, "rm -rf dist && ls")], shop),
  }
  const kindOf = (id) => adapter.describe(id, { env: host.home.env }).attention?.kind
  for (const [kind, id] of Object.entries(ids)) await until(() => kindOf(id) === kind, kind)
  return ids
}

/** The turn runs in a second OpenCode, which is then killed. */
async function crash(host, title, { directory }) {
  const id = await host.create({ title, directory })
  const held = gate()
  host.model.script(id, [held.reply])
  const run = runAlone(host, id, directory)
  await held.reached
  const { pid } = await until(() => readPresence(id, host.home.env))
  process.kill(pid, "SIGKILL") // The server that `run` has started.
  run.kill("SIGKILL")
  await run.exited
  return id
}
