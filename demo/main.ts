// `npm start [REPORT]`: real OpenCode with Logbook, in a scratch home, driven by a scripted model on loopback.
import { resolve } from "node:path"
import { logbook } from "../test/harness/cli.ts"
import { startHost } from "../test/harness/host.ts"
import { stage } from "./story.ts"

const OPENING_MS = 3000
const STEP_MS = 1500

const report = resolve(process.argv[2] ?? "logbook-report.html")
console.log("Starting OpenCode with Logbook. The model is scripted, and nothing leaves this machine.")
const host = await startHost()
process.once("SIGINT", () => host.stop().finally(() => process.exit(130)))

try {
  const session = await stage(host)
  await (process.stdin.isTTY && process.stdout.isTTY ? playInTUI(session) : playInPrint(session))
  for (const args of [["research"], ["sessions"], ["report", "--out", report]]) {
    console.log(`\n$ logbook ${args[0]}\n${await output(args, session)}`)
  }
} finally {
  await host.stop()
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
  const env = { ...host.home.env, COLUMNS: String(process.stdout.columns ?? 100) }
  const { code, stdout, stderr } = await logbook(args, { env, cwd: directory })
  if (code !== 0) throw new Error(stderr)
  return stdout.trimEnd()
}
