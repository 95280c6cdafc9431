import { createHash } from "node:crypto"
import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { decodeText } from "./encoding.ts"
import { errorCode } from "./errors.ts"

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700
const LONGEST_NAME = 200
const CHUNK = 1 << 16

/** As `os.homedir()` finds it, which is what OpenCode uses. Windows pays no heed to `HOME`. */
export function homeFolder(env: NodeJS.ProcessEnv = process.env, platform = process.platform): string {
  return (platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()
}

export function stateFolder(name: string, env: NodeJS.ProcessEnv = process.env): string {
  return join(env.XDG_STATE_HOME || join(homeFolder(env), ".local", "state"), name)
}

export function logbookFolder(env?: NodeJS.ProcessEnv): string {
  return stateFolder("opencode-logbook", env)
}

/** A file name, without its ending, that is safe for any session id. */
export function fileName(sessionID: string): string {
  const name = encodeURIComponent(Buffer.from(sessionID).toString())
  if (name.length <= LONGEST_NAME) return name
  return `${name.slice(0, 100)}-${createHash("sha256").update(sessionID).digest("hex")}`
}

/** A value that changes whenever the file does; undefined while there is no such file. */
export function fingerprint(file: string): string | undefined {
  try {
    const stats = statSync(file, { bigint: true, throwIfNoEntry: false })
    return stats && `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined
    throw error
  }
}

/** The text of a file or a pipe; undefined if it is over that size. */
export function readText(file: string, megabytes: number): string | undefined {
  const descriptor = openSync(file, "r")
  try {
    const chunks: Buffer[] = []
    const chunk = Buffer.allocUnsafe(CHUNK)
    for (let size = 0; size <= megabytes * 2 ** 20; ) {
      const length = readSync(descriptor, chunk)
      if (length === 0) return decodeText(Buffer.concat(chunks))
      chunks.push(Buffer.from(chunk.subarray(0, length)))
      size += length
    }
    return undefined
  } finally {
    closeSync(descriptor)
  }
}

/** Sorted. None, if the folder is missing or unreadable. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort()
  } catch {
    return []
  }
}

/** With symlinks resolved, as far as the path exists. */
export function realPath(path: string): string {
  const whole = resolve(path)
  try {
    return realpathSync(whole)
  } catch {
    if (dirname(whole) === whole) return whole
    const above = realPath(dirname(whole))
    // Bun also fails for a file that another process replaces just then, so a link to it is followed here.
    const isLink = existsSync(whole) && lstatSync(whole, { throwIfNoEntry: false })?.isSymbolicLink()
    return isLink ? realPath(resolve(above, readlinkSync(whole))) : join(above, basename(whole))
  }
}
