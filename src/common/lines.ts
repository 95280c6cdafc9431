// Append-only files of one JSON value a line.
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs"
import { decodeText, fingerprint } from "./files.ts"

const NEWLINE = 0x0a
const CHUNK = 1 << 20
const OVERLAP = 64
const SAMPLE = 1 << 16

/** Appends whole lines in one write. After a torn last line it starts a new one. It keeps a file's encoding. */
export function appendLines(file: string, values: readonly unknown[], mode?: number): void {
  const descriptor = openSync(file, "a+", mode)
  try {
    const { size } = fstatSync(descriptor)
    const encode = utf16(readAt(descriptor, 0, 2)) ?? ((text: string) => Buffer.from(text))
    const newline = encode("\n")
    const torn = size > 0 && !readAt(descriptor, Math.max(0, size - newline.length), newline.length).equals(newline)
    writeFileSync(descriptor, encode((torn ? "\n" : "") + values.map((value) => `${JSON.stringify(value)}\n`).join("")))
  } finally {
    closeSync(descriptor)
  }
}

export interface LineSink {
  /** The file was replaced, rewritten or deleted: forget its lines, as they come again from the first. */
  reset(): void
  /** `value` is undefined for a line that is not JSON. Blank lines are left out. */
  line(value: unknown, number: number): void
}

/** Follows a file of lines, reading only what is new. */
export class LineReader {
  /** The number of a last line that has no end and is not JSON: torn, or still being written. */
  torn: number | undefined
  private seen: string | undefined
  private offset = 0
  private number = 1
  private lastBytes: Buffer = Buffer.alloc(0)
  /** An editor saved it as UTF-16, or ended its lines with a bare CR. Such a file is read whole at each change. */
  private foreign = false

  constructor(
    readonly file: string,
    private readonly sink: LineSink,
  ) {}

  read(): void {
    const current = fingerprint(this.file)
    if (current === this.seen) return
    if (current === undefined) this.restart()
    else this.readNew()
    this.seen = current
  }

  private readNew(): void {
    const descriptor = openSync(this.file, "r")
    try {
      const { size } = fstatSync(descriptor)
      const before = (end: number) => readAt(descriptor, Math.max(0, end - OVERLAP), Math.min(end, OVERLAP))
      const rewritten = this.offset > 0 && (size === this.offset || !before(this.offset).equals(this.lastBytes))
      if (rewritten || this.foreign) this.restart()
      if (this.offset === 0) this.foreign = isForeign(readAt(descriptor, 0, Math.min(size, SAMPLE)))
      if (this.foreign) {
        const bytes = Buffer.from(decodeText(readAt(descriptor, 0, size)).replace(/\r\n?/g, "\n"))
        this.takeLast(bytes)
        return
      }
      for (let length = CHUNK; this.offset < size; ) {
        const bytes = readAt(descriptor, this.offset, Math.min(length, size - this.offset))
        if (length >= size - this.offset) {
          this.takeLast(bytes)
          break
        }
        length = this.takeWhole(bytes) > 0 ? CHUNK : length * 2
      }
      this.lastBytes = before(this.offset)
    } finally {
      closeSync(descriptor)
    }
  }

  /** Takes the lines that end within `bytes`, and returns their length. */
  private takeWhole(bytes: Buffer): number {
    let start = 0
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      const text = decodeLine(bytes.subarray(start, end))
      if (text) this.sink.line(parse(text), this.number)
      this.number++
      start = end + 1
    }
    this.offset += start
    return start
  }

  private takeLast(bytes: Buffer): void {
    const rest = bytes.subarray(this.takeWhole(bytes))
    const text = decodeLine(rest)
    const value = parse(text)
    this.torn = text && value === undefined ? this.number : undefined
    if (value === undefined) return
    this.sink.line(value, this.number)
    this.offset += rest.length
  }

  private restart(): void {
    this.offset = 0
    this.number = 1
    this.torn = undefined
    this.foreign = false
    this.sink.reset()
  }
}

/** For a file that starts as UTF-16 does, how to encode text for it. */
function utf16(head: Buffer): ((text: string) => Buffer) | undefined {
  const start = head.toString("latin1", 0, 2)
  if (start === "\xff\xfe" || start === "{\0") return (text) => Buffer.from(text, "utf16le")
  if (start === "\xfe\xff" || start === "\0{") return (text) => Buffer.from(text, "utf16le").swap16()
  return undefined
}

function isForeign(head: Buffer): boolean {
  return utf16(head) !== undefined || head.includes("}\r{")
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position))
}

function decodeLine(bytes: Buffer): string {
  const text = bytes.toString()
  return (text.includes("\ufffd") ? decodeText(bytes) : text).trim()
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
