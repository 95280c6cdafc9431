// Results go to stdout, diagnostics to stderr, and the verdict into the exit code.
import { styleText } from "node:util"
import { errorCode, messageOf, Refusal, Unavailable } from "../common/errors.ts"
import { plain } from "../common/text.ts"

/** After sysexits.h. The codes below 64 are left for verdicts, such as those of `wait`. */
export const EXIT = { refused: 64, unavailable: 69, failed: 74 }

export type Style = Extract<Parameters<typeof styleText>[0], string>

function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  if (NO_COLOR) return false
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false"
  return process.stdout.isTTY === true && TERM !== "dumb"
}

/** Colours text for stdout, unless that is a pipe or NO_COLOR is set. */
export function paint(style: Style, text: string): string {
  return text && hasColour() ? styleText(style, text, { validateStream: false }) : text
}

/** The width of the terminal, or of COLUMNS. A pipe has no limit. */
export function columns(): number {
  const asked = Number(process.env.COLUMNS)
  if (process.stdout.isTTY && process.stdout.columns) return process.stdout.columns
  return asked >= 1 ? Math.floor(asked) : Number.POSITIVE_INFINITY
}

/** Prints one line or several. An empty list prints nothing. */
export function print(lines: string | readonly string[]): void {
  const all = typeof lines === "string" ? [lines] : lines
  if (all.length > 0) process.stdout.write(`${all.join("\n")}\n`)
}

export function printJSON(value: unknown, { oneLine = false } = {}): void {
  // JSON leaves these control characters and overrides of the writing direction raw, and a terminal would obey them.
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  print(JSON.stringify(value, null, oneLine ? 0 : 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, escaped))
}

/** A diagnostic on stderr. It may quote anyone's text: only its line breaks and indents are kept. */
export function warn(message: string): void {
  const lines = message.split("\n").map((line) => (/^ */.exec(line)?.[0] ?? "") + plain(line))
  process.stderr.write(`logbook: ${lines.join("\n")}\n`)
}

/** Reports an error and sets the exit code. The process ends by itself, so that piped output is never cut. */
export function fail(error: unknown): void {
  warn(messageOf(error))
  process.exitCode =
    error instanceof Refusal ? EXIT.refused : error instanceof Unavailable ? EXIT.unavailable : EXIT.failed
}

/** A reader that has had enough, such as `head`, is no failure. */
export function endWithStdout(): void {
  process.stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") fail(error)
    process.exit()
  })
}
