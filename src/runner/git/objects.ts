// Reads refs and objects through one `git cat-file`. A job asks some twenty such questions, and starting git for each
// takes many times as long as the answer.
import type { ChildProcessWithoutNullStreams } from "node:child_process"
import type { Socket } from "node:net"
import { startGit } from "../../common/git.ts"
import { projectOf } from "../../common/project.ts"

/** A reader is ended this long after its last question, with or without an answer. */
const PATIENCE_MS = 60_000

export interface GitObject {
  id: string
  bytes: Buffer
}

/** By the repository's shared git folder. */
const readers = new Map<string, ObjectReader>()

/** Undefined only where git says so. Taking a git that was killed, as by Ctrl-C, for a missing branch would lose work. */
export async function readObject(directory: string, name: string): Promise<GitObject | undefined> {
  const folder = projectOf(directory).git?.shared
  if (!folder) throw new Error(`${directory} is no longer in a git repository.`)
  const reader = readers.get(folder) ?? new ObjectReader(folder)
  readers.set(folder, reader)
  return reader.read(name)
}

class ObjectReader {
  private readonly child: ChildProcessWithoutNullStreams
  private readonly waiting: { resolve(found?: GitObject): void; reject(error: Error): void }[] = []
  private output = Buffer.alloc(0)
  private complaint = ""
  /** It alone keeps our process alive, and only while an answer is due. */
  private readonly timer = setTimeout(() => this.end("it took over a minute"), PATIENCE_MS)

  constructor(private readonly folder: string) {
    this.child = startGit(folder, ["--git-dir=.", "cat-file", "--batch"])
    const { child } = this
    for (const handle of [child, child.stdout, child.stderr]) (handle as Partial<Socket>).unref?.()
    child.stdout.on("data", (bytes: Buffer) => this.take(bytes))
    child.stderr.on("data", (bytes: Buffer) => {
      this.complaint += bytes
    })
    // If git has ended, `close` says why.
    child.stdin.on("error", () => {})
    child.on("error", ({ message }) => this.end(message))
    child.on("close", (code, signal) => this.end(this.complaint.trim() || signal || `it exited with ${code}`))
  }

  read(name: string): Promise<GitObject | undefined> {
    this.timer.refresh().ref()
    this.child.stdin.write(`${name}\n`)
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }))
  }

  /** An answer is a line `ID TYPE SIZE`, the bytes and a line end; or a line that says why there is none. */
  private take(bytes: Buffer): void {
    this.output = Buffer.concat([this.output, bytes])
    for (let start = this.output.indexOf("\n") + 1; start > 0; start = this.output.indexOf("\n") + 1) {
      const [, id, size] = /^(\w+) \w+ (\d+)\n/.exec(this.output.toString("latin1", 0, start)) ?? []
      const end = id ? start + Number(size) + 1 : start
      if (this.output.length < end) return
      this.waiting.shift()?.resolve(id ? { id, bytes: this.output.subarray(start, end - 1) } : undefined)
      this.output = this.output.subarray(end)
    }
    if (this.waiting.length === 0) this.timer.unref()
  }

  private end(reason: string): void {
    if (readers.get(this.folder) === this) readers.delete(this.folder)
    clearTimeout(this.timer)
    this.child.stdin.end()
    for (const { reject } of this.waiting.splice(0)) reject(new Error(`Cannot read ${this.folder} with git: ${reason}`))
  }
}
