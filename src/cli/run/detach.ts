// `--detach`: the same command runs on in a process of its own. This one stays until that has begun or refused.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { RunOutline } from "../../app/run/outline.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../common/files.ts"
import { shellWord } from "../../common/shell-word.ts"
import { plain } from "../../common/text.ts"
import { statusOf } from "../../runner/status.ts"
import { EXIT, print, printJSON } from "../output.ts"
import { runJSON } from "./ending.ts"

const MARK = "LOGBOOK_DETACHED"
const wasMarked = process.env[MARK] !== undefined
// The workers' commands get this environment, and one of them may be another `logbook run`.
delete process.env[MARK]

export function isDetached(): boolean {
  return wasMarked
}

export function tellParent(): void {
  if (wasMarked && process.connected) process.send?.("began", () => process.disconnect?.())
}

export async function detach(outline: RunOutline, json: boolean): Promise<void> {
  const { folder, name, branch, jobs, log } = outline
  const outputFile = join(folder, "output.log")
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER })
  const output = openSync(outputFile, "w", PRIVATE_FILE)
  const child = spawn(process.execPath, process.argv.slice(1), {
    env: { ...process.env, [MARK]: "1" },
    stdio: ["ignore", output, output, "ipc"],
    detached: true,
    windowsHide: true,
  })
  closeSync(output)
  const stop = () => child.kill()
  process.on("SIGINT", stop)
  const [outcome] = await Promise.race([once(child, "message"), once(child, "exit")])
  process.off("SIGINT", stop)
  if (outcome !== "began") {
    ;(outcome === 0 ? process.stdout : process.stderr).write(readFileSync(outputFile))
    process.exitCode = outcome ?? EXIT.failed
    return
  }
  child.unref()
  if (json) return printJSON(runJSON(outline, statusOf(jobs, log.read(), true)))
  print([
    `Running ${plain(name)} on ${plain(branch)}, in the background.`,
    "  logbook --watch",
    `  tail -f ${shellWord(outputFile)}`,
    `  logbook stop ${shellWord(name)}`,
  ])
}
