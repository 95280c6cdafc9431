// The plugin dies with its host, so another process has to tell of a crash. One lives while any turn runs, and sleeps
// on a pipe from the host. We kill it when the last turn ends or the plugin is unloaded; only a death closes the pipe.
import { type ChildProcess, spawn } from "node:child_process"
import { dirname } from "node:path"
import { fileURLToPath } from "node:url"
import { messageOf } from "../../common/errors.ts"
import type { NotifySetting } from "./setting.ts"

const PROGRAM = fileURLToPath(new URL("../../../node/crash-watch.js", import.meta.url))

/** A line on the pipe. It goes that way, and not as arguments, since other users can read those. */
export interface Watched {
  setting: NotifySetting
  sessionIDs: string[]
  /** The host's process and its directory. */
  pid: number
  cwd: string
}

export class CrashWatch {
  private readonly running = new Set<string>()
  private watcher: ChildProcess | undefined

  constructor(
    private readonly setting: NotifySetting,
    private readonly warn: (message: string) => void,
  ) {}

  update(sessionID: string, runs: boolean): void {
    if (runs === this.running.has(sessionID)) return
    if (runs) this.running.add(sessionID)
    else this.running.delete(sessionID)
    if (this.running.size === 0) this.stop()
    else this.tell()
  }

  stop(): void {
    this.watcher?.kill("SIGKILL")
    this.watcher = undefined
  }

  private tell(): void {
    try {
      this.watcher ??= this.start()
      const watched: Watched = {
        setting: this.setting,
        sessionIDs: [...this.running],
        pid: process.pid,
        cwd: process.cwd(),
      }
      this.watcher.stdin?.write(`${JSON.stringify(watched)}\n`)
    } catch (error) {
      this.failed(error)
    }
  }

  private start(): ChildProcess {
    const watcher = spawn(process.execPath, [PROGRAM], {
      // With this variable, OpenCode's binary is the Bun that it was built with.
      env: { ...process.env, BUN_BE_BUN: "1" },
      // Not in the project, whose bunfig.toml and .env Bun would load.
      cwd: dirname(PROGRAM),
      stdio: ["pipe", "ignore", "ignore"],
      // A kill of the host's process group must leave it standing.
      detached: true,
      windowsHide: true,
    })
    const gone = (cause: unknown): void => {
      if (this.watcher !== watcher) return
      this.watcher = undefined
      this.failed(cause)
    }
    watcher.on("error", gone).on("exit", (code, signal) => gone(`The watcher exited with ${code ?? signal}.`))
    watcher.stdin?.on("error", () => {})
    watcher.unref()
    return watcher
  }

  private failed(cause: unknown): void {
    this.warn(`Could not watch for a crash. ${messageOf(cause)}`)
  }
}
