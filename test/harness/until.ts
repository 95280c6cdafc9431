import { isTest } from "./home.ts"

/** Resolves with the first truthy value of `check`. `what` names the condition when it never comes. */
export async function until(
  check,
  what = () => String(check),
  timeout = Number(process.env.LOGBOOK_PATIENCE_MS ?? 120_000),
) {
  const deadline = Date.now() + timeout
  for (;;) {
    const began = Date.now()
    const value = await check()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === "string" ? what : what()}`)
    // A check that starts a program or asks a host must not take the processor from the tests. A benchmark times this wait.
    const pause = isTest ? Math.min(Math.max(15, 3 * (Date.now() - began)), 250) : 15
    await new Promise((resolve) => setTimeout(resolve, pause))
  }
}
