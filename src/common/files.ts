import { createHash } from "node:crypto"
import { closeSync, openSync, readSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { errorCode } from "./errors.ts"

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700
const LONGEST_NAME = 200
const CHUNK = 1 << 16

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

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder("utf-16le").decode(bytes)
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder("utf-16be").decode(bytes)
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes)
  } catch {
    // Unless it streams, Node 20 takes this encoding for Latin-1, which has no curly quotes or dashes.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true })
  }
}
