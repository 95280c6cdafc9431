// `npm run bench [AREA...]`. Each area's file gives its method. It exits 1 if a figure misses its target.
import { cpus, totalmem } from "node:os"

const AREAS = [
  "cost",
  "checks",
  "run",
  "overhead",
  "screen",
  "plan",
  "leaks",
  "research",
  "stalls",
  "sessions",
  "summary",
  "accounts",
  "sharing",
]

const wanted = process.argv.slice(2)
const unknown = wanted.find((area) => !AREAS.includes(area))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". The benchmarks are ${AREAS.join(", ")}.`)
  process.exit(64)
}

// A child's peak memory starts at its parent's, so an area must not follow another in one process.
if (wanted.length === 1) await report(wanted[0])
else {
  for (const area of wanted.length ? wanted : AREAS) {
    const run = Bun.spawn([process.execPath, import.meta.path, area], { stdio: ["ignore", "inherit", "inherit"] })
    if ((await run.exited) !== 0) process.exitCode = 1
  }
}

async function report(area) {
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Bun ${Bun.version}`
  console.log(`\n${area} (${machine})`)
  const { default: measure } = await import(`./${area}.ts`)
  for (const { name, value, unit, atMost, atLeast } of await measure()) {
    const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity)
    const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined && `at least ${atLeast}`
    const figure = value.toLocaleString("en-US", { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 })
    const verdict = target ? `${met ? "met" : "MISSED"}: ${target}` : ""
    console.log(`  ${name.padEnd(72)}${figure.padStart(8)} ${unit.padEnd(4)}${verdict}`.trimEnd())
    if (!met) process.exitCode = 1
  }
}
