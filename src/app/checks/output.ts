// The part of a check's output that is worth a model's tokens. Test runners print their failures anywhere but last.
import { createReadStream } from "node:fs"
import { createInterface } from "node:readline"
import { stripVTControlCharacters } from "node:util"
import { clip } from "../../common/words.ts"
import type { CommandResult } from "../commands/execution.ts"

const LINE_BYTES = 200
const FAILURE_BYTES = 2400
const LINES_AFTER_FAILURE = 5
const LAST_LINES = { passed: 2, failed: 5, unexplained: 15 }
/** An output of no more lines is shown whole if the check failed. */
const SHORT_OUTPUT = 15
const MOST_READ_BYTES = 32 * 2 ** 20

/** News of npm itself, which it prints after the output of `npm test`. */
const NPM_NOTICE = "npm notice"
const FAILING = /\b(?:fail(?:s|ed|ing|ures?)?|panic(?:ked)?|fatal|traceback|not ok)\b|(?:error|exception)s?\b|[✗✘✖×●]/i
const PASSING =
  /^(?:[✓✔√]|ok\b|\(pass\)|(?:--- )?pass(?:ed)?\b|# subtest|=== run)|(?:\bpassed|\.\.\. ok)(?: +\[.*\])?$/i

export interface Excerpt {
  text: string
  /** No line of the output is left out or cut. */
  whole: boolean
}

type Line = { number: number; text: string }

export async function excerpt({ exit, output, outputFile, truncated }: CommandResult): Promise<Excerpt> {
  const lines = output.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith(NPM_NOTICE))
  if (exit === 0) return { text: lines.slice(-LAST_LINES.passed).map(tidy).join("\n"), whole: false }
  if (!truncated && lines.length <= SHORT_OUTPUT) {
    return { text: lines.map(tidy).join("\n"), whole: lines.every((line) => Buffer.byteLength(line) <= LINE_BYTES) }
  }
  const fromFile = truncated && outputFile && (await failingLines(linesOf(outputFile)).catch(() => undefined))
  const failing = fromFile || (await failingLines(lines))
  const shown = failing.flatMap(({ number, text }, index) =>
    number === (failing[index - 1]?.number ?? 0) + 1 ? text : ["…", text],
  )
  const last = lines.slice(-(failing.length > 0 ? LAST_LINES.failed : LAST_LINES.unexplained)).map(tidy)
  const unseen = last.filter((line) => !shown.includes(line))
  return { text: [...shown, ...(unseen.length > 0 ? ["…", ...unseen] : [])].join("\n"), whole: false }
}

function linesOf(file: string): AsyncIterable<string> {
  return createInterface({ input: createReadStream(file, { end: MOST_READ_BYTES }), crlfDelay: Infinity })
}

/** The first lines that tell of a failure, each with those that follow it and so explain it. */
async function failingLines(lines: Iterable<string> | AsyncIterable<string>): Promise<Line[]> {
  const found: Line[] = []
  let [number, wanted, room] = [0, 0, FAILURE_BYTES]
  for await (const line of lines) {
    const text = tidy(line)
    if (!text) continue
    number++
    if (PASSING.test(text.trim()) && !/\b[1-9]\d* failed/.test(text)) wanted = 0
    else if (FAILING.test(text)) wanted = 1 + LINES_AFTER_FAILURE
    if (wanted-- <= 0) continue
    room -= Buffer.byteLength(text) + 1
    if (room < 0) break
    found.push({ number, text })
  }
  return found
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
