// Writes to a file that are atomic, private, and serialised across processes.
//
// The lock is a folder of claims. A writer adds its own and holds the lock if it then finds no other, so of two that
// come at once at least one steps back. A dead writer's claim is removed by its name, which cannot hit a living one's.
import { randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { hostname } from "node:os"
import { dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { errorCode, fileError } from "./errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "./files.ts"

/** A lock is held for milliseconds. A claim this old is given up for dead, whatever its process id says. */
const STALE_MS = 10_000
const PATIENCE_MS = 15_000
const MACHINE = `@${encodeURIComponent(hostname())}`

export function lockOf(file: string): string {
  return `${file}.lock`
}

/** `work` is synchronous, so nothing else in this process runs while the lock is held. */
export async function whileLocked(file: string, work: (replace: (text: string) => void) => void): Promise<void> {
  const claim = join(lockOf(file), `${process.pid}-${randomUUID()}${MACHINE}`)
  const deadline = Date.now() + PATIENCE_MS
  for (;;) {
    try {
      if (acquire(file, claim)) return work((text) => replace(file, text, claim))
    } finally {
      release(claim)
    }
    if (Date.now() > deadline) {
      throw new Error(`Cannot write ${file}: another process keeps it locked. Let that process finish and try again.`)
    }
    await delay(2 + Math.random() * 10)
  }
}

function acquire(file: string, claim: string): boolean {
  try {
    fs.mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    return isOnlyClaim(claim)
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

function isOnlyClaim(claim: string): boolean {
  const lock = dirname(claim)
  try {
    fs.mkdirSync(claim, { recursive: true, mode: PRIVATE_FOLDER })
    const others = fs.readdirSync(lock).filter((name) => join(lock, name) !== claim)
    const dead = others.filter((name) => isDead(lock, name))
    for (const name of dead) fs.rmSync(join(lock, name), { recursive: true, force: true })
    return dead.length === others.length
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false // Another writer was just leaving.
    throw error
  }
}

function isDead(lock: string, name: string): boolean {
  if (Math.abs(Date.now() - fs.statSync(join(lock, name)).mtimeMs) > STALE_MS) return true
  try {
    if (name.endsWith(MACHINE)) process.kill(Number.parseInt(name, 10), 0)
    return false
  } catch (error) {
    return errorCode(error) === "ESRCH"
  }
}

function release(claim: string): void {
  try {
    fs.rmSync(claim, { recursive: true, force: true })
    fs.rmdirSync(dirname(claim))
  } catch {
    // The folder holds another writer's claim, or was never made.
  }
}

/** The new text is put together inside the claim, so a writer that was given up for dead cannot overwrite anything. */
function replace(file: string, text: string, claim: string): void {
  const draft = join(claim, "draft")
  try {
    const descriptor = fs.openSync(draft, "w", PRIVATE_FILE)
    try {
      fs.writeFileSync(descriptor, text)
      fs.fsyncSync(descriptor)
    } finally {
      fs.closeSync(descriptor)
    }
    fs.renameSync(draft, file)
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw fileError(`write ${file}`, error)
    throw new Error(`Cannot write ${file}: its lock was removed meanwhile. Try again.`)
  }
}
