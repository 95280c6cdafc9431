// `npm run soak`: the tests that kill a writer, with 10,000 kills in all in place of 20 of each kind.
const ALL_KILLS = 10_000
/** A ledger, a plan file in the repository, and a claim. */
const KINDS = 3
const FILES = ["test/ledger/faults.test.ts", "test/files/faults.test.ts"]

const env = { ...process.env, LOGBOOK_KILLS: String(Math.ceil(ALL_KILLS / KINDS)) }
const run = Bun.spawn([process.execPath, "test", "--parallel=2", "--test-name-pattern", "killed", ...FILES], {
  env,
  stdio: ["ignore", "inherit", "inherit"],
})
process.exitCode = await run.exited
