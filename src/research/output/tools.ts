// The result lines of benchmark tools, which name what they measured in ways of their own.
import { readValue } from "./line.ts"
import { asName, type Reading } from "./readings.ts"

/** `title` is the latest line that held no number. */
type Format = [pattern: RegExp, read: (groups: string[], title: string) => Reading[]]

const HYPERFINE_TITLE = /^Benchmark #?\d+: (?![\d.]+ ?\p{L}{0,3}$)/u
const CLOCK = String.raw`((?:\d+:){0,2}[\d.]+)`

const FORMATS: Format[] = [
  // Lines that quote a command, whose `N=50` is no result: hyperfine's, and GNU time's
  [HYPERFINE_TITLE, () => []],
  [/^Range \(min … max\):| times faster than |^'.*' ran$|^Command being timed: /, () => []],
  // Notes with a number in them: pytest-benchmark's, and GNU time's second line
  [/^-+ benchmark.*: \d+ tests -+$|^Outliers: 1 Standard|^\d+inputs\+\d+outputs /, () => []],
  // hyperfine: `Time (mean ± σ):  12.4 ms ± 0.1 ms  [User: 0.0 ms, System: 2.0 ms]`
  [
    /^Time \((?:mean ± σ|abs ≡)\): +(\S+ \S+)(?:.*\[User: (\S+ \S+), System: (\S+ \S+)\])?/,
    ([Time, User, System], title) =>
      readings({ Time, User, System }, { of: asName(title.replace(HYPERFINE_TITLE, "")) }),
  ],
  // Criterion: `fib 20  time: [26.0 µs 26.2 µs 26.5 µs]`. A long name has a line of its own.
  [
    /^(.*\s)?(time|thrpt): +\[\S+ \S+ (\S+ \S+) \S+ \S+\]$/,
    ([bench, name = "", estimate], title) => {
      const of = asName(bench ?? title.replace(/^Benchmarking |: Analyzing$/g, ""))
      return readings({ [name]: estimate }, { of, aliases: name === "time" ? [of] : [] })
    },
  ],
  // Go: `BenchmarkSort/size=1000-2  100  148.7 ns/op  16 B/op`
  [/^(Benchmark\S*?)(?:-(\d+))?\s+\d+\s+([\d.]+ ns\/op.*)/, goReadings],
  // Rust: `test sort ... bench:  1,041.05 ns/iter (+/- 521.05)`
  [
    /^test (\S+) +\.\.\. bench: +([\d,.]+) ns\/iter/,
    ([path = "", time = ""]) =>
      readings(
        { [asName(path)]: `${time.replaceAll(",", "")} ns/iter` },
        { aliases: [...path.split("::"), "ns/iter", "time", "bench"] },
      ),
  ],
  // zsh: `sleep 1  0.00s user 0.00s system 2% cpu 1.003 total`
  [new RegExp(String.raw` ([\d.]+)s user ([\d.]+)s system \d+% cpu ${CLOCK} total$`), timeReadings],
  // GNU time: `0.00user 0.00system 0:01.00elapsed 1%CPU (0avgtext+0avgdata 1580maxresident)k`, and its `-v`
  [new RegExp(String.raw`^([\d.]+)user ([\d.]+)system ${CLOCK}elapsed .* (\d+)maxresident\)k$`), timeReadings],
  [new RegExp(String.raw`^Elapsed \(wall clock\) time .*: ${CLOCK}$`), ([clock = ""]) => realTime(clock)],
  // wrk: `99%  6.54ms`
  [/^(\d\d(?:\.\d+)?)% +([\d.]+[um]?s)$/, ([rank, time]) => readings({ [`p${rank}`]: time })],
]

/** Undefined for a line of no tool that we know. */
export function readToolLine(line: string, title: string): Reading[] | undefined {
  for (const [pattern, read] of FORMATS) {
    const match = pattern.exec(line)
    if (match) return read(match.slice(1), title)
  }
  return undefined
}

function goReadings([path = "", cpus, results = ""]: string[]): Reading[] {
  const bench = asName(path)
  const of = cpus && `cpu${cpus}`
  const parents = Array.from(bench.matchAll(/[/=]/g), ({ index }) => bench.slice(0, index))
  return [...results.matchAll(/(\S+) (\S+)/g)].flatMap(([value, , unit = ""]) =>
    unit === "ns/op"
      ? readings({ [bench]: value }, { of, aliases: [...parents, bench.replace("Benchmark", ""), unit, "time"] })
      : readings({ [`${bench}_${unit}`]: value }, { of, aliases: unit === "B/op" ? [unit, "bytes"] : [unit] }),
  )
}

function timeReadings([user, system, clock = "", memory]: string[]): Reading[] {
  const values = { user: `${user} s`, system: `${system} s`, maxresident: memory && `${memory} KiB` }
  return [...realTime(clock), ...readings(values)]
}

function realTime(clock: string): Reading[] {
  const seconds = clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0)
  return readings({ real: `${Number(seconds.toPrecision(15))} s` }, { aliases: ["total", "elapsed", "time"] })
}

function readings(values: Record<string, string | undefined>, naming: Partial<Reading> = {}): Reading[] {
  return Object.entries(values).flatMap(([name, text = ""]) => {
    const value = readValue(text)
    return value === undefined ? [] : [{ name, value, ...naming }]
  })
}
