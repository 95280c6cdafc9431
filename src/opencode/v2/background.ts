// A person can move a running command to the background. The shell tool then returns at once, with no result.
import QuickLRU from "quick-lru"
import type { CommandResult } from "../../app/commands/execution.ts"
import { readEnd } from "../../common/file-end.ts"
import { isFields } from "../../common/loose.ts"

/** As much as the shell tool itself returns. */
const LAST_BYTES = 50 * 1024

interface Shell {
  /** The host keeps each command's output in a file, and names it only in the event `shell.created`. */
  file?: string
  /** Null if it was killed. */
  exit: Promise<number | null>
  exited(exit: number | null): void
}

const shells = new QuickLRU<string, Shell>({ maxSize: 256 })

/** Events and calls come in any order, so whoever asks first makes it. */
export function shellOf(id: string): Shell {
  const known = shells.get(id)
  if (known) return known
  let exited: Shell["exited"] = () => {}
  const exit = new Promise<number | null>((resolve) => {
    exited = resolve
  })
  const shell = { exit, exited }
  shells.set(id, shell)
  return shell
}

/** The id of the shell, if this `output` of the shell tool says that its command still runs. */
export function stillRunning(output: unknown): string | undefined {
  return isFields(output) && output.status === "running" ? String(output.shellID) : undefined
}

/** The host lifts the time limit of such a command, so past `timeout`, in ms, we only stop waiting. */
export async function resultInBackground(id: string, timeout: number, signal: AbortSignal): Promise<CommandResult> {
  const shell = shellOf(id)
  signal.throwIfAborted()
  const exit = await new Promise<number | null | "late">((resolve, reject) => {
    const timer = setTimeout(resolve, timeout, "late").unref()
    signal.addEventListener("abort", () => reject(signal.reason), { once: true })
    void shell.exit.then(resolve).finally(() => clearTimeout(timer))
  })
  const timedOut = exit === "late"
  const { text, truncated } = shell.file ? await readEnd(shell.file, LAST_BYTES) : { text: "", truncated: true }
  return { exit: timedOut ? null : exit, timedOut, output: text, truncated, outputFile: shell.file }
}
