// The part of a check's output that is worth a model's tokens. Test runners print their failures anywhere but last.
import { createReadStream } from "node:fs"
import { readFile, stat } from "node:fs/promises"
import { resolve } from "node:path"
import { createInterface } from "node:readline"
import { setImmediate as nextTurn } from "node:timers/promises"
import { stripVTControlCharacters } from "node:util"
import { clip } from "../../common/words.ts"
import { type Counts, CountsReader } from "./counts.ts"

const LINE_BYTES = 200
const FAILURE_BYTES = 2400
const LINES_AFTER_FAILURE = 5
const LAST_LINES = { passed: 2, failed: 5, unexplained: 15 }
/** An output of no more lines is shown whole if the check failed. */
const SHORT_OUTPUT = 15
const END_BYTES = 16 * 2 ** 20
const LINES_AT_ONCE = 1000

/** News of npm itself, which it prints after the output of `npm test`. */
const NPM_NOTICE = "npm notice"
const FAILING = /\b(?:fail(?:s|ed|ing|ures?)?|panic(?:ked)?|fatal|traceback|not ok)\b|(?:error|exception)s?\b|[✗✘✖×●]/i
const PASSING =
  /^(?:[✓✔√]|ok\b|\(pass\)|(?:--- )?pass(?:ed)?\b|# subtest|=== run)|(?:\bpassed|\.\.\. ok)(?: +\[.*\])?$/i

export interface Output {
  text: string
  /** No line of the output is left out or cut. */
  whole: boolean
  counts?: Counts
}

/** If `truncated`, `output` is only a part of what `outputFile` holds. `directory` is where the command ran. */
export async function readOutput(
  result: {
    exit: number | null
    output: string
    truncated: boolean
    outputFile?: string
  },
  directory = ".",
): Promise<Output> {
  const { exit, output, outputFile, truncated } = result
  const lines = output.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith(NPM_NOTICE))
  const fromFile = truncated && outputFile && (await scanFile(outputFile).catch(() => undefined))
  const scan = fromFile || (await new Scan().read(lines))
  // A part of the output may lack a run, and so give numbers that are too low.
  const counts = truncated && !fromFile ? undefined : await withPlainScripts(scan.counter, directory)
  const counted = counts && { counts }
  if (exit === 0) {
    return { text: counts ? "" : lines.slice(-LAST_LINES.passed).map(tidy).join("\n"), whole: false, ...counted }
  }
  if (!truncated && lines.length <= SHORT_OUTPUT) {
    const whole = lines.every((line) => Buffer.byteLength(line) <= LINE_BYTES)
    return { text: lines.map(tidy).join("\n"), whole, ...counted }
  }
  const { failing } = scan
  const shown = failing.flatMap(({ number, text }, index) =>
    number === (failing[index - 1]?.number ?? 0) + 1 ? text : ["…", text],
  )
  const last = lines.slice(-(failing.length > 0 ? LAST_LINES.failed : LAST_LINES.unexplained)).map(tidy)
  const unseen = last.filter((line) => !shown.includes(line))
  return { text: [...shown, ...(unseen.length > 0 ? ["…", ...unseen] : [])].join("\n"), whole: false, ...counted }
}

/** Under node:test, a file that only asserts prints the same as an empty one. It is a test all the same. */
async function withPlainScripts(
  { counts, filesWithoutTests }: CountsReader,
  directory: string,
): Promise<Counts | undefined> {
  let scripts = 0
  for (const file of filesWithoutTests) {
    const text = await readFile(resolve(directory, file), "utf8").catch(() => "")
    if (!text.includes("node:test") && /\b(?:assert|throw|exit)/.test(text)) scripts++
  }
  return counts && { ...counts, passed: counts.passed + scripts }
}

/** Of a huge file, the start and the end are read. Each has its own room for failing lines. */
async function scanFile(file: string): Promise<Scan> {
  const { size } = await stat(file)
  const scan = new Scan()
  if (size <= 2 * END_BYTES) return scan.read(linesOf(file, 0, size))
  await scan.read(linesOf(file, 0, END_BYTES))
  scan.skip()
  return scan.read(linesOf(file, size - END_BYTES, size))
}

function linesOf(file: string, start: number, end: number): AsyncIterable<string> {
  return createInterface({ input: createReadStream(file, { start, end }), crlfDelay: Infinity })
}

class Scan {
  readonly counter = new CountsReader()
  /** The first lines that tell of a failure, each with those that follow it and so explain it. */
  readonly failing: { number: number; text: string }[] = []
  private number = 0
  private wanted = 0
  private room = FAILURE_BYTES

  async read(lines: Iterable<string> | AsyncIterable<string>): Promise<this> {
    let read = 0
    for await (const line of lines) {
      this.counter.read(line)
      if (this.room >= 0) this.keepIfFailing(tidy(line))
      if (++read % LINES_AT_ONCE === 0) await nextTurn()
    }
    return this
  }

  skip(): void {
    this.number++
    this.wanted = 0
    this.room = Math.max(this.room, FAILURE_BYTES / 2)
  }

  private keepIfFailing(text: string): void {
    if (!text) return
    this.number++
    if (PASSING.test(text.trim()) && !/\b[1-9]\d* failed/.test(text)) this.wanted = 0
    else if (FAILING.test(text)) this.wanted = 1 + LINES_AFTER_FAILURE
    if (this.wanted-- <= 0) return
    this.room -= Buffer.byteLength(text) + 1
    if (this.room >= 0) this.failing.push({ number: this.number, text })
  }
}

/** Keeps the spacing, which shows what belongs together. A progress bar redraws its line after a carriage return. */
function tidy(line: string): string {
  const shown = line.slice(line.trimEnd().lastIndexOf("\r") + 1).slice(0, 4 * LINE_BYTES)
  return clip(
    stripVTControlCharacters(shown)
      .replace(/\p{Cc}/gu, " ")
      .trimEnd(),
    LINE_BYTES,
  )
}
