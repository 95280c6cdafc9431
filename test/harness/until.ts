/** Resolves with the first truthy value of `check`. `what` names the condition when it never comes. */
export async function until(
  check,
  what = () => String(check),
  timeout = Number(process.env.LOGBOOK_PATIENCE_MS ?? 45_000),
) {
  const deadline = Date.now() + timeout
  for (;;) {
    const value = await check()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === "string" ? what : what()}`)
    await new Promise((resolve) => setTimeout(resolve, 15))
  }
}
