import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { readNotebook } from "../../src/app/research/load.ts"
import { Noise } from "../../src/research/notebook/noise.ts"
import { notebookJSON } from "../../src/research/present/export.ts"
import { benchIn } from "./bench.ts"
import { projects } from "./project.ts"

const { project } = projects()

describe("with five runs a side", () => {
  const TRIALS = 4000
  const seeds = fc.sample(fc.noBias(fc.integer({ min: 1, max: 2 ** 30 })), { seed: 24, numRuns: TRIALS * 20 })

  /** How often two samples are called different, if the second is shifted by so many standard deviations. */
  function shareDifferent(draw, shift) {
    let next = 0
    const uniform = () => seeds[next++] / (2 ** 30 + 1)
    const trials = Array.from({ length: TRIALS }, () => {
      const noise = new Noise("x")
      const results = [0, shift].map((offset) => {
        const values = Array.from({ length: 5 }, () => draw(uniform) + offset).sort((a, b) => a - b)
        const experiment = {
          params: {},
          runs: 5,
          ranges: new Map([["x", [values[0], values[4]]]]),
          samples: new Map([["x", values]]),
        }
        noise.add(experiment, values[2])
        return { experiment, value: values[2] }
      })
      return noise.compare(...results)?.withinNoise === false
    })
    return trials.filter(Boolean).length / TRIALS
  }

  const normal = (uniform) => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform())
  test.each([
    ["normal", 0.9, normal],
    ["rounded", 0.9, (uniform) => Math.round(normal(uniform))],
    ["skewed", 0.85, (uniform) => -Math.log(uniform())],
  ])(
    "%s samples differ by chance at most 5 times in 100, and a shift of 3 deviations is found in %p",
    (_, share, draw) => {
      expect(shareDifferent(draw, 0)).toBeLessThanOrEqual(0.05)
      expect(shareDifferent(draw, 3)).toBeGreaterThanOrEqual(share)
    },
  )
})

function tuning() {
  const bench = benchIn(project, project().directory)
  const run = (name, ...values) =>
    bench.measure(
      values.map((value) => `length ${value}`),
      { name, goal: "min length" },
    )
  return { ...bench, run }
}

test("one erratic setting blurs no other pair, and ties are named in every view", async () => {
  const { run, research, directory } = tuning()
  await run("baseline", 1000, 1004, 998, 1002, 1001)
  expect(await run("erratic", 1100, 1587, 1300)).toContain("is worse than the best")
  expect(await run("good", 900, 903, 899, 905, 901)).toMatch(/is a new best: [^,]*$/)
  expect(await run("close", 902, 898, 904, 906, 900)).toContain(
    'ties with the best: +0.11% from 901 by E3 "good", within noise: a rank test cannot tell their 5 and 5 runs apart',
  )
  expect(await run("once", 950)).toMatch(/is worse than the best: [^,]*$/)

  expect((await research.view("ses_a")).metric).toMatchObject({ isClearGain: true, ties: "ties with E4" })
  expect(await research.digest("ses_a", true)).toContain("ties with E4")
  expect(JSON.stringify(await research.page())).toContain('ties with E4 \\"close\\"')
  expect(notebookJSON(readNotebook(directory)).metrics.length.ties).toEqual([{ experiment: "E4", value: 902 }])
})

test("two single runs are judged by the typical spread, and that is said", async () => {
  const { run } = tuning()
  await run("a", 1000, 1010)
  await run("erratic", 1100, 1587)
  await run("b", 1020, 1026)
  await run("single", 900)
  expect(await run("near", 895)).toContain('neither was repeated, but as a typical case 2 runs of "a" spread by 10')
  expect(await run("far", 800)).toContain("beyond the typical spread of 10")
})
