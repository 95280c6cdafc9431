// `npm start [REPORT [FOLDER]]`: real OpenCode with Logbook, in a scratch home, driven by a scripted model on loopback.
// A copy of the session's project is left in FOLDER, and one of the project of `logbook run` in FOLDER-run.
import { cpSync, existsSync } from "node:fs"
import { resolve } from "node:path"
import { logbook, logbookCommand } from "../test/harness/cli.ts"
import { startHost } from "../test/harness/host.ts"
import { recorded } from "../test/ledger/support.ts"
import { NIGHT_ARGUMENTS, stageNight } from "./night.ts"
import { stage } from "./story.ts"

const COLUMNS = String(process.stdout.columns ?? 100)
const SOME_BLOCKED = 4
const OPENING_MS = 3000
const STEP_MS = 1500
/** Dollars for a million tokens. Made up, as the tokens are. */
const PRICE = { input: 30, output: 150 }

const report = resolve(process.argv[2] ?? "logbook-report.html")
const folder = process.argv[3]
if (folder && existsSync(folder)) {
  console.error(`${folder} exists already. Name a new folder for the demo's project.`)
  process.exit(2)
}
console.log("Starting OpenCode with Logbook. The model is scripted, and nothing leaves this machine.")
const host = await startHost({ service: true, price: PRICE, snapshots: true })
const isWatched = process.stdin.isTTY && process.stdout.isTTY
let runner
process.once("SIGINT", async () => {
  // A runner would start the service again.
  runner?.kill()
  await runner?.exited
  await host.stop().finally(() => process.exit(130))
})

try {
  const session = await stage(host)
  await (isWatched ? playInTUI(session) : playInPrint(session))
  await recorded(host, session.id)
  if (folder) cpSync(session.directory, folder, { recursive: true })
  for (const args of [["research"], ["sessions"], ["report", "--out", report], ["summary"]]) {
    console.log(`\n$ logbook ${args[0]}\n${await output(args, session)}`)
  }
  await playNight()
} finally {
  await host.stop()
}

async function playNight() {
  const cwd = stageNight(host, () => Bun.sleep(isWatched ? STEP_MS : 0))
  console.log(
    `\nNow a spec, which scripted agents work through by themselves.\n\n$ logbook ${NIGHT_ARGUMENTS.join(" ")}`,
  )
  const env = { ...host.home.env, TERM: process.env.TERM, COLUMNS }
  runner = Bun.spawn(logbookCommand(NIGHT_ARGUMENTS), { cwd, env, stdio: ["ignore", "inherit", "inherit"] })
  if ((await runner.exited) !== SOME_BLOCKED) process.exitCode = 1
  if (folder) cpSync(cwd, `${folder}-run`, { recursive: true })
}

async function playInTUI({ id, directory, play }) {
  const { TERM, COLORTERM } = process.env
  const env = { ...host.home.env, TERM, COLORTERM }
  const tui = Bun.spawn(host.tuiCommand(id), { cwd: directory, env, stdio: ["inherit", "inherit", "inherit"] })
  // Once the person has quit, the rest plays at once, so that the report is whole.
  const pause = (ms) => Promise.race([Bun.sleep(ms), tui.exited])
  await pause(OPENING_MS)
  await Promise.all([play(() => pause(STEP_MS)), tui.exited])
}

async function playInPrint(session) {
  let printed = "The plan is empty."
  await session.play(async () => {
    const plan = await output(["tasks", session.id], session)
    if (plan !== printed) console.log(`\n${plan}`)
    printed = plan
  })
}

async function output(args, { directory }) {
  const env = { ...host.home.env, COLUMNS }
  const { code, stdout, stderr } = await logbook(args, { env, cwd: directory })
  if (code !== 0) throw new Error(stderr)
  return stdout.trimEnd()
}
