// OpenCode as a program: how to recognise its command line, find it, run it and tell its version.
import type { SpawnSyncOptions, SpawnSyncReturns } from "node:child_process"
import { accessSync, constants, statSync } from "node:fs"
import { createRequire } from "node:module"
import { delimiter, isAbsolute, join } from "node:path"

export const BINARIES = ["opencode", "opencode2"]
const VERSION_TIMEOUT_MS = 20_000
const PACKAGES = ["opencode-ai", "@opencode/cli"]
const WRAPPERS =
  "npx bunx pnpx npm pnpm yarn bun node deno env exec command nohup nice time timeout sudo doas mise caffeinate".split(
    " ",
  )
const RUNNING_VERBS = ["x", "exec", "dlx", "run"]
/** Wrappers' options that take the next word. */
const OPTIONS_WITH_VALUE = [
  "-p",
  "--package",
  "-u",
  "--user",
  "--unset",
  "-g",
  "-C",
  "--chdir",
  "--cwd",
  "--prefix",
  "--registry",
]

/** Whether this command line runs OpenCode, directly or through wrappers such as `npx` and `env`. */
export function match(argv: readonly string[]): boolean {
  const [program = "", ...rest] = argv
  if (BINARIES.includes(programName(program)) || PACKAGES.includes(withoutVersion(program))) return true
  if (!WRAPPERS.includes(programName(program))) return false
  const wrapped = rest.findIndex(
    (word, at) => !belongsToWrapper(word) && !OPTIONS_WITH_VALUE.includes(rest[at - 1] ?? ""),
  )
  return wrapped >= 0 && match(rest.slice(wrapped))
}

/** The path of OpenCode's binary on PATH. */
export function discover(env?: NodeJS.ProcessEnv): string | undefined {
  return onPath("opencode", env) ?? onPath("opencode2", env)
}

/** Runs a program to its end. On Windows npm installs OpenCode as `opencode.cmd`, which Node alone cannot start. */
export function runProgram(path: string, args: string[], options: SpawnSyncOptions): SpawnSyncReturns<Buffer> {
  const spawn: typeof import("cross-spawn") = createRequire(import.meta.url)("cross-spawn")
  return spawn.sync(path, args, { ...options, encoding: "buffer" })
}

/** `--version` is the one safe question: most other commands start the service, which resumes unfinished sessions. */
export function versionOf(path: string, env?: NodeJS.ProcessEnv): string | undefined {
  const { stdout } = runProgram(path, ["--version"], { env, timeout: VERSION_TIMEOUT_MS, killSignal: "SIGKILL" })
  return /\d+\.\d+\.\d+\S*/.exec(String(stdout))?.[0]
}

function belongsToWrapper(word: string): boolean {
  return /^(-|\w+=|[\d.]+[smhd]?$)/.test(word) || RUNNING_VERBS.includes(word)
}

function programName(word: string): string {
  return withoutVersion(word.replace(/^.*[\\/]/s, "")).replace(/\.(exe|cmd|bat|ps1)$/i, "")
}

function withoutVersion(name: string): string {
  return name.replace(/^npm:|(?<=.)@[^/]*$/g, "")
}

// Not the relative entries of PATH: they would find whatever the current project holds under that name.
export function onPath(name: string, { PATH = "" }: NodeJS.ProcessEnv = process.env): string | undefined {
  const names = process.platform === "win32" ? [`${name}.exe`, `${name}.cmd`] : [name]
  const folders = PATH.split(delimiter).filter(isAbsolute)
  return folders.flatMap((folder) => names.map((file) => join(folder, file))).find(isProgram)
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return statSync(file).isFile()
  } catch {
    return false
  }
}
