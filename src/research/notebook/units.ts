// Converts between units, where that is plain.
import type { Measure } from "../journal/values.ts"

/** For each kind of quantity, its units' spellings with their size. */
const KINDS: Record<string, number>[] = [
  {
    "ps psec picosecond picoseconds": 1e-12,
    "ns nsec nanosecond nanoseconds": 1e-9,
    "us µs μs usec microsecond microseconds": 1e-6,
    "ms msec msecs millis millisecond milliseconds": 1e-3,
    "s sec secs second seconds": 1,
    "min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
  },
  {
    "B byte bytes": 1,
    "kB KB kb": 1e3,
    "MB mb": 1e6,
    "GB gb": 1e9,
    "TB tb": 1e12,
    "KiB kbytes": 2 ** 10,
    MiB: 2 ** 20,
    GiB: 2 ** 30,
    TiB: 2 ** 40,
  },
  { "% percent pct": 1 },
]
const UNITS = new Map(
  KINDS.flatMap((units, kind) =>
    Object.entries(units).flatMap(([names, size]) => names.split(" ").map((name) => [name, { kind, size }] as const)),
  ),
)
const MULTIPLES = new Map(Object.entries({ k: 1e3, K: 1e3, M: 1e6 }))
const UNIT_IN_KEY = /(?:^|(?<!per)[_ .])(ns|us|µs|ms|s|secs?|seconds|minutes|bytes|[kmg]b)$/i

export function isKnownUnit(word: string): boolean {
  return UNITS.has(word) || MULTIPLES.has(word) || UNITS.has(word.split("/")[1] ?? "")
}

/** The unit that a key such as `p95_ms` names. */
export function unitInKey(key: string): string | undefined {
  return UNIT_IN_KEY.exec(key)?.[1]?.toLowerCase()
}

/** The bare number that `1.2k` stands for. */
export function multipliedOut({ value, unit = "" }: Measure): number | undefined {
  const multiple = MULTIPLES.get(unit)
  return multiple && scaled(value, multiple)
}

/** The value in another unit; undefined if the two cannot be compared. A rate such as `MB/s` converts part by part. */
export function convert({ value, unit }: Measure, to: string | undefined): number | undefined {
  if (unit === to) return value
  if (unit === undefined || to === undefined) return undefined
  const [[top = "", ...bottom], [toTop = "", ...toBottom]] = [unit.split("/"), to.split("/")]
  return scaled(value, ratio(top, toTop) / ratio(bottom.join("/"), toBottom.join("/")))
}

/** NaN for units of different kinds. */
function ratio(from: string, to: string): number {
  if (from === to) return 1
  const [source, target] = [UNITS.get(from), UNITS.get(to)]
  return source && source.kind === target?.kind ? source.size / target.size : Number.NaN
}

/** Rounded, so that 1.1 s is 1100 ms and not 1100.0000000000002. */
function scaled(value: number, factor: number): number | undefined {
  const product = Number((value * factor).toPrecision(15))
  return Math.abs(product) <= 1e300 ? product : undefined
}
