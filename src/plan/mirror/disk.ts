// Reads and writes a mirrored file as bytes. It is a person's file: their editor takes no lock, and may save any time.

import * as fs from "node:fs"
import { stat } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import QuickLRU from "quick-lru"
import { decodeText, encodeText, encodingOf } from "../../common/encoding.ts"
import { errorCode, fileError, messageOf, Refusal } from "../../common/errors.ts"
import { fingerprint, realPath } from "../../common/files.ts"
import { retryWhileInUse } from "../../common/lock.ts"
import type { FileLink } from "../history/history.ts"
import { type PlanDocument, readDocument } from "../markdown/document.ts"
import type { Splice } from "../markdown/splices.ts"
import { hasBoxes, noBoxes } from "../markdown/unread.ts"
import { fileOf } from "./link.ts"

const LARGEST_MB = 1
/** An editor's save may leave the file missing or empty for a moment. */
const SAVING_MS = 100

export interface FileState {
  bytes: Buffer
  document: PlanDocument
  savedAt: number
}

/** By path. Many sessions may share a file, and it is parsed once for all of them. */
const lastRead = new QuickLRU<string, FileState>({ maxSize: 32 })

/** Refuses a file that cannot be the plan, with the cause. */
export function readMirror(link: FileLink): FileState {
  const content = readBytes(link)
  if (!content) throw new Refusal(`${link.path} does not exist. Check its path, or the branch.`)
  const last = lastRead.get(fileOf(link))
  const state = {
    ...content,
    document: last?.bytes.equals(content.bytes) ? last.document : parseMirror(link, content.bytes),
  }
  lastRead.set(fileOf(link), state)
  return state
}

export function isMissing(link: FileLink): boolean {
  return !fs.existsSync(fileOf(link))
}

/** Changes whenever the file does. */
export function stampOf(link: FileLink): string {
  try {
    return fingerprint(fileOf(link)) ?? ""
  } catch (error) {
    return messageOf(error)
  }
}

/** Waits a moment for a file that was there at the last reading and is now missing or empty. True if it came back. */
export async function untilSaved(link: FileLink): Promise<boolean> {
  const file = fileOf(link)
  for (let tries = 0; lastRead.get(file) && tries < 10; tries++) {
    if (
      await stat(file).then(
        ({ size }) => size > 0,
        () => false,
      )
    )
      return true
    await delay(SAVING_MS / 10)
  }
  lastRead.delete(file)
  return false
}

export function parseMirror(link: FileLink, bytes: Buffer): PlanDocument {
  const document = readDocument(decodeText(bytes, link.path), link.path)
  if (!hasBoxes(document)) throw noBoxes(link.path, document)
  return document
}

function readBytes(link: FileLink): Omit<FileState, "document"> | undefined {
  const file = fileOf(link)
  // A checkout can turn the file, or a folder above it, into a link to anywhere.
  if (realPath(file) !== file) throw new Refusal(`${link.path} has become a symbolic link. Open its target instead.`)
  try {
    const stats = fs.statSync(file)
    if (!stats.isFile()) throw new Refusal(`${link.path} is not a regular file. Name a Markdown file.`)
    if (stats.size > LARGEST_MB * 2 ** 20) throw new Refusal(`${link.path} is over ${LARGEST_MB} MB. Split it.`)
    return { bytes: fs.readFileSync(file), savedAt: stats.mtimeMs }
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) return undefined
    throw error instanceof Refusal ? error : new Refusal(fileError(`read ${link.path}`, error).message)
  }
}

/** Returns false, with the file as its last saver left it, if it no longer holds `state`. */
export async function writeMirror(link: FileLink, state: FileState, splices: readonly Splice[]): Promise<boolean> {
  const patches = inBytes(state, splices)
  let descriptor: number | undefined
  try {
    descriptor = fs.openSync(fileOf(link), "r+")
    const keepsLength = patches.every(({ start, end, bytes }) => bytes.length === end - start)
    if (keepsLength) return patchInPlace(descriptor, state.bytes, patches)
    return await replaceWhole(fileOf(link), descriptor, state.bytes, splicedBytes(state, splices))
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false
    throw fileError(`write ${link.path}`, error)
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor)
  }
}

export function splicedBytes(state: Omit<FileState, "savedAt">, splices: readonly Splice[]): Buffer {
  const patches = inBytes(state, splices)
  const parts = patches.flatMap(({ start, bytes }, n) => [state.bytes.subarray(patches[n - 1]?.end ?? 0, start), bytes])
  return Buffer.concat([...parts, state.bytes.subarray(patches.at(-1)?.end)])
}

type Patch = { start: number; end: number; bytes: Buffer }

/** Offsets are counted from the end, so that a byte order mark plays no part. */
function inBytes({ bytes, document }: Omit<FileState, "savedAt">, splices: readonly Splice[]): Patch[] {
  const encode = (text: string) => encodeText(text, encodingOf(bytes))
  const offset = (index: number) => bytes.length - encode(document.text.slice(index)).length
  return splices
    .toSorted((a, b) => a.start - b.start)
    .map(({ start, end, text }) => ({ start: offset(start), end: offset(end), bytes: encode(text) }))
}

/** A tick overwrites its own byte: no crash can cut the file short, and no save that replaces the file is undone. */
function patchInPlace(descriptor: number, expected: Buffer, patches: readonly Patch[]): boolean {
  if (!contentOf(descriptor).equals(expected)) return false
  for (const { start, bytes } of patches) fs.writeSync(descriptor, bytes, 0, bytes.length, start)
  fs.fsyncSync(descriptor)
  return true
}

/** `old` stays open on the file that is replaced. A save that still lands there is put back. */
async function replaceWhole(file: string, old: number, expected: Buffer, next: Buffer): Promise<boolean> {
  const { mode } = fs.fstatSync(old)
  if (!(await swap(file, expected, next, mode))) return false
  await delay(SAVING_MS / 4)
  const late = contentOf(old)
  return late.equals(expected) || !(await swap(file, next, late, mode))
}

async function swap(file: string, expected: Buffer, next: Buffer, mode: number): Promise<boolean> {
  const draft = join(dirname(file), `.${basename(file)}.logbook`)
  let swapped = false
  try {
    fs.rmSync(draft, { force: true })
    fs.writeFileSync(draft, next, { flag: "wx", flush: true })
    fs.chmodSync(draft, mode)
    await retryWhileInUse(() => {
      const { ino } = fs.statSync(file)
      // The cheap test comes last, to leave the least time before the rename.
      swapped = fs.readFileSync(file).equals(expected) && fs.statSync(file).ino === ino
      if (swapped) fs.renameSync(draft, file)
    })
    return swapped
  } finally {
    fs.rmSync(draft, { force: true })
  }
}

function contentOf(descriptor: number): Buffer {
  const bytes = Buffer.allocUnsafe(fs.fstatSync(descriptor).size + 1)
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, 0))
}
