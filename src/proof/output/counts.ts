// How many tests passed, failed and were skipped, as the common runners print it.
import { stripVTControlCharacters } from "node:util"
import { isTestFile } from "../test-files.ts"

export interface Counts {
  passed: number
  failed: number
  /** Also those called todo, ignored or pending. */
  skipped: number
}

const LONGEST_LINE = 500
const KINDS: [keyof Counts, RegExp][] = [
  ["passed", /^(?:pass(?:ed|ing)?|xpassed|expected)$/],
  ["failed", /^(?:fail(?:ed|ing)?|errors?|cancelled)$/],
  ["skipped", /^(?:skip(?:ped)?|todo|ignored|pending|xfailed)$/],
]

/** Lines that hold all the numbers of a run. */
const SUMMARIES = [
  /^Tests: +(?:\d+ \w+, )*\d+ total$/, // Jest
  /^ +Tests {2}(?:no tests|\d+ [\w |]+ \(\d+\))$/, // Vitest
  /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)(?:, \d+ [a-z ]+)*) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/, // pytest
  /^test result: \w+\. \d+ passed; \d+ failed; \d+ ignored;/, // cargo test
  /^No tests found(?:, exiting with code \d| related to files changed.*)$/, // Jest
  /^No test files found, exiting with code \d$/, // Vitest
  /^Error: No test files found/, // Mocha
  /^(?:error: )?(?:No tests found!$|0 test files matching |regex ".*" matched 0 tests)/, // Bun
  /^The following filters did not match any test files/, // Bun
]
/** What Turborepo and pnpm put before each line of a package's script. */
const WORKSPACE = /^(?:[\w@/.-]+:[\w:-]+:|[\w@/.-]+ test[\w:-]*:) /
/** A passing test of node:test that is named as a file is. */
const PASSED_FILE = /^(?:ok \d+ -|✔) ((?:(?:\/|[A-Z]:\\).*|\S+)\.[cm]?[jt]s)(?: \([\d.]+ms\))?$/

/** Is given an output line by line. Several runs add up. */
export class CountsReader {
  private total?: Counts
  /** The numbers of a summary of several lines, until its last line shows whose it is. */
  private pending = none()
  private block?: "node" | "mocha"
  /** The files that node:test ran and found no test in. They are not counted. */
  readonly filesWithoutTests: string[] = []
  private emptyFiles = 0
  private isInSuite = false
  private readonly go = { tests: none(), isVerbose: false, sawEmpty: false, sawUncounted: false }

  get counts(): Counts | undefined {
    // A sum that leaves out some packages' tests would be wrong, and could be zero.
    if (this.go.sawUncounted) return undefined
    return this.total ?? (this.go.sawEmpty ? none() : undefined)
  }

  read(raw: string): void {
    if (raw.length > LONGEST_LINE) return
    const line = (raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw).trimEnd().replace(WORKSPACE, "")
    if (!line) return
    if (SUMMARIES.some((summary) => summary.test(line))) this.add(numbersIn(line))
    else if (!this.readNode(line) && !this.readMocha(line) && !this.readBun(line)) this.readGo(line)
  }

  private readNode(line: string): boolean {
    // Node counts a file in which no test ran as one test that passed, under the file's name.
    // A suite may have such a name too, but its line comes right after its tests, which are indented.
    const file = PASSED_FILE.exec(line)?.[1]
    if (file && !this.isInSuite && (isTestFile(file) || /^(?:\/|[A-Z]:)/.test(file))) {
      this.emptyFiles++
      this.filesWithoutTests.push(file)
    }
    this.isInSuite = /^(?: {4}1\.\.\d+$| {2}[✔✖﹣⚠] )/.test(line)
    const [, word = "", number] = /^[#ℹ] (tests|suites|pass|fail|cancelled|skipped|todo) (\d+)$/.exec(line) ?? []
    if (word === "tests") this.block = "node"
    if (!word || this.block !== "node") return false
    const counts = numbersIn(`${number} ${word}`)
    if (word === "pass") {
      counts.passed = Math.max(0, counts.passed - this.emptyFiles)
      this.emptyFiles = 0
    }
    this.add(counts)
    return true
  }

  private readMocha(line: string): boolean {
    const continues = this.block === "mocha" && /^ {2}\d+ (?:pending|failing)$/.test(line)
    this.block = continues || /^ {2}\d+ passing \(\d+\w+\)$/.test(line) ? "mocha" : undefined
    if (this.block) this.add(numbersIn(line))
    return Boolean(this.block)
  }

  private readBun(line: string): boolean {
    if (/^ *\d+ pass$/.test(line)) this.pending = none()
    if (/^ *\d+ (?:pass|fail|skip|todo)$/.test(line)) this.pending = sum(this.pending, numbersIn(line))
    else if (/^Ran \d+ tests? across \d+ files?\./.test(line)) {
      this.add(this.pending)
      this.pending = none()
    } else return false
    return true
  }

  /** Without `-v`, Go names only the tests that fail. */
  private readGo(line: string): void {
    const { go } = this
    const verdict = /^ *--- (PASS|FAIL|SKIP): \S+ \([\d.]+s\)$/.exec(line)?.[1]
    if (verdict) go.tests = sum(go.tests, numbersIn(`1 ${verdict.toLowerCase()}`))
    if (line.startsWith("=== RUN ")) go.isVerbose = true
    if (!/^(?:ok {2}|FAIL|\? {3})\t\S+(?:\t| \[)/.test(line)) return
    if (/\[no test(?: files|s to run)\]$/.test(line)) go.sawEmpty = true
    else if (go.isVerbose) this.add(go.tests)
    else go.sawUncounted = true
    go.tests = none()
    go.isVerbose = false
  }

  private add(counts: Counts): void {
    this.total = sum(this.total ?? none(), counts)
  }
}

function numbersIn(line: string): Counts {
  const counts = none()
  for (const [, number, word = ""] of line.matchAll(/(\d{1,9}) ([a-z]+)/g)) {
    const kind = KINDS.find(([, words]) => words.test(word))?.[0]
    if (kind) counts[kind] += Number(number)
  }
  return counts
}

function none(): Counts {
  return { passed: 0, failed: 0, skipped: 0 }
}

function sum(a: Counts, b: Counts): Counts {
  return { passed: a.passed + b.passed, failed: a.failed + b.failed, skipped: a.skipped + b.skipped }
}
