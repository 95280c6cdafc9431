// Append-only files of one JSON value a line. They are UTF-8, unless an editor has saved one as UTF-16.

import { isUtf8 } from "node:buffer"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { dirname } from "node:path"
import QuickLRU from "quick-lru"
import { decodeText, encodingOf } from "./encoding.ts"
import { fileError } from "./errors.ts"
import { fingerprint, PRIVATE_FILE, PRIVATE_FOLDER, realPath } from "./files.ts"
import { parseJSON } from "./loose.ts"
import { atOnce, type Steps } from "./slices.ts"

/** As much as is parsed without a pause. */
const CHUNK = 1 << 17
const LINE_END = /\r?\n|\r(?=[^\n])/g

/** This process's latest appends to large files: a file's fingerprint before each, and after. */
const ownAppends = new QuickLRU<string | undefined, string | undefined>({ maxSize: 256 })

/** Appends whole lines in one write. After a torn last line it starts a new one. */
export function appendLines(file: string, values: readonly unknown[], mode?: number): void {
  const descriptor = fs.openSync(file, "a+", mode)
  try {
    if (isUtf16(descriptor)) {
      convertToUtf8(realPath(file))
      appendLines(file, values, mode)
      return
    }
    const { size } = fs.fstatSync(descriptor)
    const before = size > CHUNK ? fingerprint(file) : undefined
    const torn = size > 0 && readAt(descriptor, size - 1, 1).toString() !== "\n"
    fs.writeFileSync(descriptor, (torn ? "\n" : "") + values.map((value) => `${JSON.stringify(value)}\n`).join(""))
    const after = before && fingerprint(file)
    if (after !== before) ownAppends.set(before, after)
  } finally {
    fs.closeSync(descriptor)
  }
}

/** As `appendLines`, for a file in the state folder: it makes the folder, keeps both private, and names a fault's cause. */
export function appendPrivately(file: string, values: readonly unknown[]): void {
  try {
    fs.mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    appendLines(file, values, PRIVATE_FILE)
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

export interface LineSink {
  /** The file was replaced, rewritten or deleted: forget its lines, as they come again from the first. */
  reset(): void
  /** `value` is undefined for a line that is not JSON, or not even text. Blank lines are left out. */
  line(value: unknown, number: number, isText: boolean): void
}

/** Follows a file of lines, and hands on only those that are new. */
export class LineReader {
  /** The number of a last line that has no end and is not JSON: torn, or still being written. */
  torn: number | undefined
  private seen: string | undefined
  private offset = 0
  private number = 1
  /** Of the bytes before `offset`, to tell an append from an edit that was followed by one. */
  private hash = createHash("sha1")

  constructor(
    readonly file: string,
    private readonly sink: LineSink,
  ) {}

  read(): void {
    atOnce(this.steps())
  }

  /** The same as `read`, for a file that may be large. */
  *steps(): Steps {
    const current = fingerprint(this.file)
    if (current === this.seen) return
    if (current === undefined) this.restart()
    else yield* this.readNew(current)
    this.seen = current
  }

  private *readNew(current: string): Steps {
    const descriptor = fs.openSync(this.file, "r")
    try {
      const { size } = fs.fstatSync(descriptor)
      if (this.offset > 0 && !(yield* this.hasOnlyGrown(descriptor, current))) this.restart()
      if (isUtf16(descriptor)) {
        this.takeLast(Buffer.from(decodeText(readAt(descriptor, 0, size))))
        return
      }
      let length = CHUNK
      while (this.offset + length < size) {
        length = this.takeWhole(readAt(descriptor, this.offset, length)) > 0 ? CHUNK : length * 2
        yield
      }
      this.takeLast(readAt(descriptor, this.offset, size - this.offset))
    } finally {
      fs.closeSync(descriptor)
    }
  }

  private *hasOnlyGrown(descriptor: number, current: string): Steps<boolean> {
    // An edit that is saved during our append passes for part of it, so only a large file takes this shortcut.
    if (this.offset > CHUNK && isOwnAppend(this.seen, current)) return true
    const hash = createHash("sha1")
    for (let start = 0; start < this.offset; start += CHUNK) {
      hash.update(readAt(descriptor, start, Math.min(CHUNK, this.offset - start)))
      yield
    }
    return hash.digest().equals(this.hash.copy().digest())
  }

  /** Takes the lines that end within `bytes`, and returns their length. */
  private takeWhole(bytes: Buffer): number {
    let start = 0
    // In Latin-1 each byte is one character, so a match's index is a place in the bytes.
    for (const { index, 0: lineEnd } of bytes.toString("latin1").matchAll(LINE_END)) {
      const text = textOf(bytes.subarray(start, index))
      if (text !== "") this.sink.line(text && parseJSON(text), this.number, text !== undefined)
      this.number++
      start = index + lineEnd.length
    }
    this.advance(bytes.subarray(0, start))
    return start
  }

  private takeLast(bytes: Buffer): void {
    const rest = bytes.subarray(this.takeWhole(bytes))
    const text = textOf(rest)
    const value = text ? parseJSON(text) : undefined
    this.torn = text !== "" && value === undefined ? this.number : undefined
    if (value === undefined) return
    this.sink.line(value, this.number, true)
    this.advance(rest)
  }

  private advance(bytes: Buffer): void {
    this.hash.update(bytes)
    this.offset += bytes.length
  }

  private restart(): void {
    this.offset = 0
    this.number = 1
    this.torn = undefined
    this.hash = createHash("sha1")
    this.sink.reset()
  }
}

/** Whether this process's appends alone lead from one fingerprint to the other. */
function isOwnAppend(from: string | undefined, to: string): boolean {
  for (let step = ownAppends.get(from); step; step = ownAppends.get(step)) if (step === to) return true
  return false
}

/** Trimming also takes a byte order mark off. */
function textOf(line: Buffer): string | undefined {
  return isUtf8(line) && !line.includes(0) ? line.toString().trim() : undefined
}

function isUtf16(descriptor: number): boolean {
  return encodingOf(readAt(descriptor, 0, 2)) !== "utf-8"
}

function convertToUtf8(file: string): void {
  const draft = `${file}.${process.pid}.tmp`
  fs.writeFileSync(draft, decodeText(fs.readFileSync(file)), { mode: fs.statSync(file).mode, flush: true })
  fs.renameSync(draft, file)
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position))
}
