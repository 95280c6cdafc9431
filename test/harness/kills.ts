// Kills a writing process at seeded random moments, to show that nothing which it acknowledged is lost.
import fc from "fast-check"

/** `npm run soak` asks for many more. */
export const KILLS = Number(process.env.LOGBOOK_KILLS ?? 20)
/** For a test that makes `KILLS` kills. */
export const KILLS_TIMEOUT_MS = 120_000 + KILLS * 1000

/** The script as one compiled file, which starts much faster than many. It may have no `await` at its top level. */
export async function bundled(script, home) {
  const { outputs } = await Bun.build({ entrypoints: [script], outdir: home.root, target: "bun", bytecode: true })
  return outputs[0].path
}

/**
 * Runs `script` again and again in a scratch home, and kills it within `lifeMs` of its first output. The script writes for
 * ever, and prints a line with `writeSync` for each write that has returned. Yields each run's whole lines.
 */
export async function* killedRuns(script, args, home, kills = KILLS, lifeMs = 3) {
  const built = await bundled(script, home)
  const seed = Number(process.env.LOGBOOK_SEED ?? 2026)
  for (const microseconds of fc.sample(fc.noBias(fc.nat(lifeMs * 1000)), { seed, numRuns: kills })) {
    const child = Bun.spawn([process.execPath, built, ...args], { env: home.env, stdout: "pipe" })
    let output = ""
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      if (!output) {
        Bun.sleepSync(microseconds / 1000)
        child.kill("SIGKILL")
      }
      output += text
    }
    await child.exited
    if (child.signalCode !== "SIGKILL") throw new Error(`${script} ended by itself, with exit code ${child.exitCode}.`)
    yield output.split("\n").slice(0, -1)
  }
}
