// Rewrites the ways in which common tools print a number into the plain `name: value unit`.
import { isKnownUnit } from "../notebook/units.ts"

type Notation = [pattern: RegExp, rewrite: (...groups: string[]) => string]

const NUMBER = String.raw`\d+(?:\.\d+)?`
const HOURS = String.raw`(\d+) ?h(?:rs?|ours?)?`
const MINUTES = String.raw`(\d+) ?m(?:ins?|inutes?)?`
const SECONDS = `(${NUMBER}) ?s(?:ecs?|econds?)?`
/** Two or three parts, as in `1m30s`: one alone is an ordinary value with its unit. */
const DURATION = String.raw`(?<![\w.])(?=\d+ ?[hm][a-z]* ?\d)(?:${HOURS} ?)?(?:${MINUTES} ?)?(?:${SECONDS})?(?<=[a-z])(?![\w/])`

/** `1 failed, 11 passed`, `1 failed | 4 passed (5)` */
export const TEST_COUNT = /(?<=^|== |[,|] |^Tests:? +)(\d+) (passed|failed)\b(?!\s*[:=\d])/g

/** In the order in which they apply. */
const NOTATIONS: Notation[] = [
  // Node's warnings: `(node:123) ExperimentalWarning`
  [/^\(node:\d+\).*/g, () => ""],
  // A logger's prefix: `2026-01-02 12:00:00 INFO`, `INFO:root:`
  [/^[\d\s:.,/TZ+[\]|-]*(?:DEBUG|INFO|WARNING)\b(?::[\w.]+:)?[\s:\]|-]*/g, () => ""],
  // tqdm: `Epoch 1: 100%|███| 9/9 [00:10<00:00, loss=0.3]`
  [/^[^|]*\d%\|[^|]*\|/g, () => ""],
  // A table of two columns: `| loss | 0.31 |`
  [/^[|│]([^|│]+)[|│]([^|│]+)[|│]$/g, (name, value) => `${name.trim()}: ${value.trim()}`],
  // Counts of files, which come before those of tests: Vitest's and Jest's
  [/^Test (?:Files |Suites:).*/g, () => ""],
  // `2 passed in 3.04s`
  [/(?<=\d [a-z]+) in [\d.]+s\b/g, () => ""],
  [TEST_COUNT, (count, outcome) => `, ${outcome}: ${count},`],
  // `12.3 ± 0.4 ms`
  [/(?<=\d) ?(?:±|\+\/-) ?[\d.]+/g, () => ""],
  // `time (ms): 12`, `loss (val): 0.3`
  [
    /(?<=\p{L}) ?[([]([\p{L}%/]+)[)\]] ?[:=] *([^\s,;|]+)/gu,
    (word, value) => (isKnownUnit(word) ? `: ${value} ${word}` : `_${word}: ${value}`),
  ],
  // NumPy and PyTorch: `np.float64(0.31)`, `tensor(0.31, device='cpu')`
  [/\b(?:np\.[a-z]+\d+|tensor)\(([^,()]+)(?:,[^()]*)?\)/g, (value) => value],
  [/\$(?=\d)/g, () => ""],
  // The shell's `time`, and others: `0m1.234s`, `1 h 5 min`
  [
    new RegExp(DURATION, "g"),
    (hours = "0", minutes = "0", seconds = "0") =>
      `${Number((Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)).toPrecision(15))} s`,
  ],
]

export function inPlainNotation(line: string): string {
  return NOTATIONS.reduce(
    (text, [pattern, rewrite]) => text.replace(pattern, (_, ...groups) => rewrite(...groups)),
    line,
  )
}
