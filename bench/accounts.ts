// The time of `logbook summary` for 200 sessions, against 20. Real OpenCode 2 plays one session that proves two tasks,
// once with a plan of its own and once on a file of 20 tasks. Its rows, files and runs of checks are then copied. The
// ratio is taken inside one process, as the start of the command would hide a difference.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Books } from "../src/app/account/books.ts"
import { plansOf } from "../src/app/account/of-sessions.ts"
import { accountLines } from "../src/cli/summary/text.ts"
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { done, PRICE, play, writing } from "../test/ledger/support.ts"
import { inTurns, median, timed } from "./measure.ts"
import { multiply } from "./multiply.ts"

const SIZES = [20, 200]
const RUNS = 7
const CHECK = "test -f README.md"
const TASKS = Array.from({ length: 20 }, (_, n) => ({ id: `T${n + 1}`, summary: `Write part ${n + 1}`, check: CHECK }))

function copyState(from, to, id, sessions) {
  cpSync(from, to, { recursive: true })
  const numbers = Array.from({ length: sessions - 1 }, (_, n) => n + 1)
  const copy = (text, n) =>
    text
      .replaceAll(id, id + n)
      .replace(/msg_\w+/g, (message) => message + n)
      .replace(/\d{4}-[\d-]+T[\d:.]+Z/g, (at) => new Date(Date.parse(at) - n * 60_000).toISOString())
  for (const name of readdirSync(to, { recursive: true }).filter((name) => /\.jsonl?$/.test(name))) {
    const [file, text] = [join(to, name), readFileSync(join(to, name), "utf8")]
    const copies = numbers.map((n) => copy(text, n))
    if (name.includes(id)) for (const n of numbers) writeFileSync(file.replace(id, id + n), copies[n - 1])
    else if (name.endsWith(".runs.jsonl")) writeFileSync(file, copies.toReversed().join("") + text)
    else if (text.startsWith("[") && text.includes(id))
      write(
        file,
        [text, ...copies].flatMap((list) => JSON.parse(list)),
      )
  }
  return to
}

async function ratio(inFile) {
  const host = await startHost({ price: PRICE })
  const { env, root, database } = host.home
  const stateHome = process.env.XDG_STATE_HOME
  try {
    const lines = TASKS.map(({ id, summary }) => `- [ ] ${id} ${summary}\n  - check: \`${CHECK}\`\n`)
    write(join(host.project, "PLAN.md"), lines.join(""))
    const id = await host.create()
    const plan = call("tasks", inFile ? { open: "PLAN.md" } : { tasks: TASKS })
    await play(host, id, [plan, [writing("one.ts"), done("T1")], [writing("two.ts"), done("T2")]])
    await host.kill("SIGTERM")

    const cases = SIZES.map((size) => {
      const own = {
        ...env,
        OPENCODE_DB: multiply(database, join(root, `${size}.db`), size),
        XDG_STATE_HOME: copyState(env.XDG_STATE_HOME, join(root, `state-${size}`), id, size),
      }
      return () =>
        timed(async () => {
          process.env.XDG_STATE_HOME = own.XDG_STATE_HOME
          using books = new Books(host.project, { env: own })
          const accounts = await plansOf(books, books.recent(0))
          const text = accounts.flatMap((account) => accountLines(account, 100)).join()
          if (accounts.flatMap(({ sessions }) => sessions).length !== size || !text.includes("2 proven"))
            throw new Error(`The summary is not that of ${size} sessions: ${text.slice(0, 500)}`)
        })
    })
    const pairs = await inTurns(RUNS, cases)
    const plans = inFile ? "on one file" : "with a plan each"
    return [
      { name: `Summary of 200 sessions ${plans}`, value: median(pairs.map(([, many]) => many)), unit: "ms" },
      { name: "The same, against 20", value: median(pairs.map(([few, many]) => many / few)), unit: "×", atMost: 12 },
    ]
  } finally {
    if (stateHome === undefined) delete process.env.XDG_STATE_HOME
    else process.env.XDG_STATE_HOME = stateHome
    await host.stop()
  }
}

export default async function measure() {
  return [...(await ratio(false)), ...(await ratio(true))]
}
