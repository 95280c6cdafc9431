import { createHash } from "node:crypto"
import { statSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { errorCode } from "./errors.ts"

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700
const LONGEST_NAME = 200

export function stateFolder(name: string, env: NodeJS.ProcessEnv = process.env): string {
  return join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), name)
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

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder("utf-16le").decode(bytes)
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder("utf-16be").decode(bytes)
  try {
    // Streaming, so that a file that ends in half a character still counts as UTF-8.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true })
  } catch {
    return new TextDecoder("windows-1252").decode(bytes)
  }
}
