// Knows OpenCode as a program: how to recognise it, find it and start it.
import { accessSync, constants, statSync } from "node:fs"
import { delimiter, isAbsolute, join } from "node:path"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { describe } from "./list.ts"
import type { Where } from "./places.ts"

const BINARIES = ["opencode", "opencode2"]
const PACKAGES = ["opencode-ai", "@opencode/cli"]
const WRAPPERS =
  "npx bunx pnpx npm pnpm yarn bun node deno env exec command nohup nice time timeout sudo doas mise caffeinate".split(
    " ",
  )
const RUNNING_VERBS = ["x", "exec", "dlx", "run"]
/** Wrappers' options that take the next word. */
const VALUED = ["-p", "--package", "-u", "--user", "--unset", "-g", "-C", "--chdir", "--cwd", "--prefix", "--registry"]

export interface Resume {
  command: string[]
  cwd: string
}

/** Whether this command line runs OpenCode, directly or through wrappers such as `npx` and `env`. */
export function match(argv: readonly string[]): boolean {
  const [program = "", ...rest] = argv
  if (BINARIES.includes(programName(program)) || PACKAGES.includes(withoutVersion(program))) return true
  if (!WRAPPERS.includes(programName(program))) return false
  const wrapped = rest.findIndex((word, at) => !belongsToWrapper(word) && !VALUED.includes(rest[at - 1] ?? ""))
  return wrapped >= 0 && match(rest.slice(wrapped))
}

/** The path of OpenCode's binary on PATH. */
export function discover(env: NodeJS.ProcessEnv = process.env): string | undefined {
  return onPath("opencode", env) ?? onPath("opencode2", env)
}

/** The command that opens a session, and where to run it. Throws the reason when there is none. */
export function resume(id: string, where: Where = {}): Resume {
  const session = describe(id, where)
  // OpenCode 2 would start an empty session under an unknown id.
  if (!session) throw new Refusal(`OpenCode has no session ${quote(id)}. Run \`logbook\` to list the sessions.`)
  const { source, directory } = session
  if (source === "legacy") {
    const advice = `Start that version in ${directory} and pick the session there`
    throw new Refusal(`Session ${id} is from the old Go OpenCode, which has no flag to resume one. ${advice}.`)
  }
  if (!isDirectory(directory)) {
    throw new Refusal(
      `The directory of session ${id}, ${directory}, no longer exists. Restore it to resume the session.`,
    )
  }
  const env = where.env ?? process.env
  const binary = BINARIES.find((name) => onPath(name, env)) ?? "opencode"
  return { command: [binary, "--session", id], cwd: directory }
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
function onPath(name: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined {
  const names = process.platform === "win32" ? [`${name}.exe`, `${name}.cmd`] : [name]
  const folders = PATH.split(delimiter).filter(isAbsolute)
  return folders.flatMap((folder) => names.map((file) => join(folder, file))).find(isProgram)
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return statSync(file).isFile()
  } catch {
    return false
  }
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}
