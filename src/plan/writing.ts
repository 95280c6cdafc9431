// Writes that are atomic, private, and serialised across processes.
import { mkdirSync } from "node:fs"
import { dirname } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import lockfile from "proper-lockfile"
import writeFileAtomic from "write-file-atomic"
import { errorCode, fileError } from "../common/errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../common/files.ts"

/** A lock is held for milliseconds. One that is this old was left by a dead process. */
const STALE_MS = 4000
const PATIENCE_MS = 3 * STALE_MS

/** `work` is synchronous, so nothing else in this process runs while the lock is held. */
export async function whileLocked<Result>(file: string, work: () => Result): Promise<Result> {
  const deadline = Date.now() + PATIENCE_MS
  let release = tryLock(file, deadline)
  while (!release) {
    await delay(2 + Math.random() * 10)
    release = tryLock(file, deadline)
  }
  try {
    return work()
  } finally {
    release()
  }
}

function tryLock(file: string, deadline: number): (() => void) | undefined {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    return lockfile.lockSync(file, { realpath: false, stale: STALE_MS })
  } catch (error) {
    if (errorCode(error) === "ELOCKED" && Date.now() < deadline) return undefined
    throw fileError(`write ${file}`, error)
  }
}

export function writeAtomically(file: string, text: string): void {
  try {
    writeFileAtomic.sync(file, text, { mode: PRIVATE_FILE })
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}
