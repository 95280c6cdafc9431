// Runs a command for a person who has asked for it at the command line. The agent's commands never come this way.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { closeSync, existsSync, fstatSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { basename, join } from "node:path"
import { COMMAND_TIMEOUT_MS, type CommandResult } from "./execution.ts"

const LAST_BYTES = 64 * 1024
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const
const isWindows = process.platform === "win32"

export interface OwnShellOptions {
  /** Added to this process's environment. */
  env?: Record<string, string>
  /** Ends the command. Without it, a signal to this process ends both. */
  signal?: AbortSignal
}

/** The result's `outputFile` lasts until it is disposed of. */
export async function runInOwnShell(
  command: string,
  directory: string,
  { env, signal: stopping }: OwnShellOptions = {},
): Promise<CommandResult & Disposable> {
  const folder = mkdtempSync(join(tmpdir(), "logbook-check-"))
  const outputFile = join(folder, "output")
  const output = openSync(outputFile, "a+")
  const dispose = () => rmSync(folder, { recursive: true, force: true })
  // A process group of its own, so that whatever it starts can be ended with it.
  const child = spawn(command, {
    cwd: directory,
    env: { ...process.env, ...env },
    shell: shell(),
    stdio: ["ignore", output, output],
    detached: !isWindows,
  })
  const kill = () => {
    try {
      if (child.pid) process.kill(isWindows ? child.pid : -child.pid, "SIGKILL")
    } catch {
      // All of them have ended.
    }
  }
  const stop = (signal: NodeJS.Signals) => {
    kill()
    dispose()
    process.kill(process.pid, signal)
  }
  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    kill()
  }, COMMAND_TIMEOUT_MS)
  stopping?.addEventListener("abort", kill)
  for (const signal of stopping ? [] : STOP_SIGNALS) process.once(signal, stop)
  try {
    const [exit] = await once(child, "exit")
    return { exit, timedOut, outputFile, ...endOf(output), [Symbol.dispose]: dispose }
  } catch (error) {
    dispose()
    throw error
  } finally {
    kill()
    clearTimeout(timer)
    closeSync(output)
    stopping?.removeEventListener("abort", kill)
    for (const signal of STOP_SIGNALS) process.off(signal, stop)
  }
}

/** As OpenCode chooses it, so that a check means the same here. */
function shell(): string | true {
  const { SHELL = "" } = process.env
  const usable = ["bash", "zsh"].includes(basename(SHELL)) ? [SHELL] : []
  return [...usable, "/bin/bash"].find((path) => existsSync(path)) ?? true
}

function endOf(descriptor: number): Pick<CommandResult, "output" | "truncated"> {
  const start = Math.max(0, fstatSync(descriptor).size - LAST_BYTES)
  const bytes = Buffer.alloc(LAST_BYTES)
  return { output: bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, LAST_BYTES, start)), truncated: start > 0 }
}
