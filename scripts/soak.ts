// `npm run soak`: the tests that kill a writer, with 10,000 kills in all in place of 20 of each kind.
// Then 200 kills of `logbook run` and of OpenCode's service. `npm run soak writers` or `run` does one of the two.
import { killedRun } from "../test/run/kills.ts"
import { startStage } from "../test/run/stage.ts"

const ALL_KILLS = 10_000
const RUN_KILLS = 200
/** A ledger, a plan file in the repository, and a claim. */
const KINDS = 3
const FILES = ["test/ledger/faults.test.ts", "test/files/faults.test.ts"]

const [, , only] = process.argv
if (only !== "run") await killWriters()
if (only !== "writers") await killRuns()

async function killWriters() {
  const env = { ...process.env, LOGBOOK_KILLS: String(Math.ceil(ALL_KILLS / KINDS)) }
  const run = Bun.spawn([process.execPath, "test", "--parallel=2", "--test-name-pattern", "killed", ...FILES], {
    env,
    stdio: ["ignore", "inherit", "inherit"],
  })
  process.exitCode = await run.exited
}

async function killRuns() {
  const stage = await startStage()
  const kills = []
  try {
    for (let seed = Number(process.env.LOGBOOK_SEED ?? 2026); kills.length < RUN_KILLS; seed++) {
      kills.push(...(await killedRun(stage, seed, Math.min(12, RUN_KILLS - kills.length))))
      console.log(`Seed ${seed}: ${kills.length} kills so far`)
    }
  } finally {
    await stage.stop()
  }
  const byMoment = Object.entries(Object.groupBy(kills, (kill) => kill))
  for (const [moment, { length }] of byMoment.sort()) console.log(`${String(length).padStart(4)}  ${moment}`)
}
