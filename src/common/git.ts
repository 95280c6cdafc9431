// Runs git without blocking the thread, and without side effects: no hook runs, and the index is not refreshed.

import { type ChildProcessWithoutNullStreams, execFile, spawn, spawnSync } from "node:child_process"
import { devNull } from "node:os"
import { delimiter } from "node:path"
import { errorCode } from "./errors.ts"

const TIMEOUT_MS = 60_000
const BLOCKING_TIMEOUT_MS = 1000
const MOST_OUTPUT_BYTES = 256 * 2 ** 20
const SETTINGS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "core.quotePath=false"]
/** Set in a process that a git hook started, where they would point us at another repository than the directory's. */
const INHERITED_LOCATIONS = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"]

export interface GitOptions {
  /** Added to this process's environment. */
  env?: Record<string, string>
  /** Each as `name=value`. They override the repository's own. */
  settings?: readonly string[]
  /** For standard input. */
  input?: string
  /** Of input and output. `latin1` carries any bytes through unchanged. */
  encoding?: "utf8" | "latin1"
  signal?: AbortSignal
  /** In ms, in place of a minute. */
  timeout?: number
}

/** Git's standard output, whole. It rejects with git's own message if git fails, is missing or takes over a minute. */
export function git(directory: string, args: readonly string[], options: GitOptions = {}): Promise<string> {
  const { all, env } = invocation(directory, args, options)
  const limits = { timeout: options.timeout ?? TIMEOUT_MS, maxBuffer: MOST_OUTPUT_BYTES, signal: options.signal }
  const { encoding = "utf8" } = options
  return new Promise((resolve, reject) => {
    const child = execFile("git", all, { env, encoding, windowsHide: true, ...limits }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout)
      const tooSlow = error.killed && "it took over a minute"
      const ended = error.signal === "SIGXFSZ" ? "a file is too large for this process's limit" : error.signal
      const cause = tooSlow || stderr.trim() || ended || error.message
      const reason = errorCode(error) === "ENOENT" ? "git is not installed" : cause
      reject(new Error(`Cannot run git ${args[0]} in ${directory}: ${reason}`, { cause: error }))
    })
    // If git exits without reading its input, its exit code says why.
    child.stdin?.on("error", () => {}).end(options.input ?? "", encoding)
  })
}

/** For a git that goes on answering what it is sent. */
export function startGit(directory: string, args: readonly string[]): ChildProcessWithoutNullStreams {
  const { all, env } = invocation(directory, args, {})
  return spawn("git", all, { env, windowsHide: true })
}

/** Whether `git` rejected because it took too long. */
export function timedOut(error: unknown): boolean {
  const cause = error instanceof Error && error.cause
  return cause instanceof Error && "killed" in cause && cause.killed === true
}

/** Git's trimmed output, or undefined if it fails: for questions that may have no answer, such as HEAD outside git. */
export function askGit(directory: string, args: readonly string[], options?: GitOptions): Promise<string | undefined> {
  return git(directory, args, options).then(
    (output) => output.trim(),
    () => undefined,
  )
}

/** As `askGit`, but it blocks the thread: only for a rare question that git answers at once. */
export function askGitNow(directory: string, args: readonly string[]): string | undefined {
  const { all, env } = invocation(directory, args, {})
  const { status, stdout } = spawnSync("git", all, {
    env,
    encoding: "utf8",
    windowsHide: true,
    timeout: BLOCKING_TIMEOUT_MS,
  })
  return status === 0 ? stdout.trim() : undefined
}

/** The variable by which git also reads objects from these folders. In quotes, a path may hold the delimiter. */
export function borrowing(objectFolders: readonly string[]): Record<string, string> {
  const quoted = objectFolders.map((folder) => `"${folder.replace(/["\\]/g, "\\$&")}"`)
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(delimiter) }
}

function invocation(directory: string, args: readonly string[], options: GitOptions) {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATIONS.includes(name))
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...options.env }
  const settings = [...SETTINGS, ...(options.settings ?? [])]
  const all = ["-C", directory, ...settings.flatMap((setting) => ["-c", setting]), ...args]
  return { all, env }
}
