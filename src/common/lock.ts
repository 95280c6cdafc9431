// Writes to a file that are atomic, private, and serialised across processes.
//
// The lock is a folder of claims. A writer adds its own and holds the lock if it then finds no other, so of two that
// come at once at least one steps back. A dead writer's claim is removed by its name, which cannot hit a living one's.
// A writer's draft lies beside its claim, and counts as one.
import { randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { hostname } from "node:os"
import { basename, dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { errorCode, fileError } from "./errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, realPath } from "./files.ts"

/** A lock is held for milliseconds. A claim this old is given up for dead, whatever its process id says. */
const STALE_MS = 10_000
const PATIENCE_MS = 15_000
const LONGEST_PAUSE_MS = 1000
const MACHINE = `@${encodeURIComponent(hostname())}`

export function lockOf(file: string): string {
  return `${file}.lock`
}

/** The right to write a file. Take it with `using`, so that it is given back. */
export interface Lock extends Disposable {
  /** Takes the room on the disk that `replace` will need for this content, or throws. The file stays as it is. */
  reserve(content: string): void
  /** Replaces the file's content whole, or not at all. */
  replace(content: string | Uint8Array, mode?: number): Promise<void>
}

/** A symbolic link stays one: the file that it points to is locked and written. */
export async function lockFile(path: string): Promise<Lock> {
  const file = realPath(path)
  const name = join(lockOf(file), `${process.pid}-${randomUUID()}`)
  const [claim, draft] = [`${name}${MACHINE}`, `${name}-draft${MACHINE}`]
  const deadline = performance.now() + PATIENCE_MS
  while (!acquire(file, claim)) {
    release(claim)
    if (performance.now() > deadline) {
      throw new Error(`Cannot write ${file}: another process keeps it locked. Let that process finish and try again.`)
    }
    await delay(2 + Math.random() * 10)
  }
  return {
    reserve: (content) => reserve(file, content, draft),
    replace: (content, mode = PRIVATE_FILE) => replace(file, content, mode, { claim, draft }),
    [Symbol.dispose]: () => release(claim, draft),
  }
}

/** Windows refuses to rename over a file while a reader, an editor or a virus scanner has it open. */
export async function retryWhileInUse(rename: () => void, platform = process.platform): Promise<void> {
  for (let pause = 1; ; pause *= 2) {
    try {
      return rename()
    } catch (error) {
      const inUse = platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(errorCode(error) ?? "")
      if (!inUse || pause > LONGEST_PAUSE_MS) throw error
    }
    await delay(pause)
  }
}

function acquire(file: string, claim: string): boolean {
  try {
    fs.mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    return isOnlyClaim(claim)
  } catch (error) {
    release(claim)
    throw fileError(`write ${file}`, error)
  }
}

function isOnlyClaim(claim: string): boolean {
  const lock = dirname(claim)
  try {
    fs.mkdirSync(lock, { recursive: true, mode: PRIVATE_FOLDER })
    fs.writeFileSync(claim, "", { mode: PRIVATE_FILE })
    const others = fs.readdirSync(lock).filter((name) => name !== basename(claim))
    for (const name of others) if (isDead(lock, name)) fs.rmSync(join(lock, name), { recursive: true, force: true })
    // Also after the dead are gone, it takes another look: one of them may have woken and begun a draft.
    return others.length === 0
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

function release(claim: string, draft?: string): void {
  try {
    for (const file of [draft, claim]) if (file && fs.existsSync(file)) fs.unlinkSync(file)
    fs.rmdirSync(dirname(claim))
  } catch {
    // The folder holds another writer's claim, or was never made.
  }
}

function reserve(file: string, content: string, draft: string): void {
  try {
    fs.writeFileSync(draft, content, { mode: PRIVATE_FILE })
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

/** A writer that was given up for dead has lost its claim or its draft, so it cannot overwrite anything. */
async function replace(
  file: string,
  content: string | Uint8Array,
  mode: number,
  { claim, draft }: Record<"claim" | "draft", string>,
): Promise<void> {
  try {
    const descriptor = fs.openSync(draft, "w", mode)
    try {
      fs.accessSync(claim)
      fs.writeFileSync(descriptor, content)
      fs.fsyncSync(descriptor)
    } finally {
      fs.closeSync(descriptor)
    }
    await retryWhileInUse(() => fs.renameSync(draft, file))
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw fileError(`write ${file}`, error)
    throw new Error(`Cannot write ${file}: its lock was removed meanwhile. Try again.`)
  }
}
