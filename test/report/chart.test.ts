import { beforeAll, describe, expect, test } from "bun:test"
import fc from "fast-check"
import { verticalScale } from "../../src/report/research/scale.ts"
import { CHROMIUM } from "../harness/browser.ts"
import { projects } from "../research/project.ts"
import { useReports, WIDTHS } from "./browser.ts"
import { RUNS, tuningEvents, writeJournal } from "./tuning.ts"

const { home, project } = projects()

test("a scale keeps the order of any values, keeps the best on it, and lets none lie among the ticks wrongly", () => {
  const value = fc.oneof(fc.integer({ min: -50, max: 50 }), fc.double({ min: -1e12, max: 1e12, noNaN: true }))
  const better = fc.constantFrom("lower", "higher", undefined)
  fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), fc.array(value), better, (results, others, better) => {
      const all = [...results, ...others].sort((a, b) => a - b)
      const scale = verticalScale({ results, others, baseline: results[0], better }, [...all, undefined])
      const heights = [...all.map(scale.y), scale.y(undefined)]
      expect(heights.every((y) => y >= -1e-6 && y <= 100)).toBe(true)
      expect(heights.slice(0, -1)).toEqual(heights.slice(0, -1).sort((a, b) => b - a))
      if (better) expect(scale.laneOf(Math[better === "lower" ? "min" : "max"](...results))).toBeUndefined()
      const ticks = scale.ticks.map(({ y }) => y)
      for (const far of [...all, undefined].filter(scale.laneOf))
        expect(scale.y(far) < Math.min(...ticks) || scale.y(far) > Math.max(...ticks)).toBe(true)
    }),
    { seed: 15, numRuns: 300 },
  )
})

describe.skipIf(!CHROMIUM)("the charts in Chromium", () => {
  const reports = useReports()
  const { texts } = reports
  let tuning
  beforeAll(async () => {
    tuning = await reports.write(writeJournal(project().directory, tuningEvents()), home.env)
  })

  /** For each run of a chart, what a reader would read off it: a lane's label, or the value by the grid lines. */
  const readChart = (index) =>
    reports.page
      .locator(".plot")
      .nth(index)
      .evaluate((plot) => {
        const box = (element) => element.getBoundingClientRect()
        const lines = [...plot.querySelectorAll(".grid")].map((line) => [
          box(line).y,
          +line.textContent.replaceAll(",", ""),
        ])
        const [[y0, value0], [y1, value1]] = [lines[0], lines.at(-1)]
        const perPixel = (value1 - value0) / (y1 - y0)
        return [...plot.querySelectorAll(".mark")].map((mark) => {
          const y = box(mark).y + box(mark).height / 2
          const lane = [...plot.querySelectorAll(".lane")].find((each) => box(each).top <= y && y <= box(each).bottom)
          const value = value0 + (y - y0) * perPixel
          return { y, lane: lane?.textContent, value, pixel: Math.abs(perPixel), height: box(plot).height }
        })
      })

  test.each([...WIDTHS.map((width) => [width, "screen"]), [718, "print"]])(
    "at %d px on %s, every value is where the axis says, and the baseline flattens nothing",
    async (width, media) => {
      await reports.open(tuning, { width, media })
      for (const chart of [0, 1]) {
        const marks = await readChart(chart)
        expect(marks).toHaveLength(RUNS.length)
        marks.forEach(({ lane, value, pixel }, index) => {
          const real = RUNS[index][chart + 1]
          if (real === 0) expect(lane).toBe("no value")
          else if (lane) expect(real).toBeGreaterThan(Number(/^> (.+)/.exec(lane)[1].replaceAll(",", "")))
          else expect(Math.abs(value - real)).toBeLessThan(1.5 * pixel)
        })
      }
      const lengths = await readChart(0)
      expect(lengths[20].y - lengths[3].y).toBeGreaterThan(lengths[0].height / 6)
      expect(await texts(".off-scale")).toEqual([
        "Off the scale: 203184 (E101, the baseline), 22880 (E102), 21410 (E103).",
        "Off the scale: 17467 (E109).",
      ])
      expect(await reports.overflow()).toBe(0)
    },
  )

  test("the headline names the best run, and credits the gain to the step that made it", async () => {
    await reports.open(tuning)
    expect(await texts(".lead .line")).toEqual([
      "From a baseline of 203184, in 13 steps",
      "Best run: E121 Reorder the moves",
      "Largest step, 97% of the gain: E102 Nearest neighbour",
    ])
  })

  test.each(WIDTHS)("at %d px a point leads to its row by mouse, and has the row's label", async (width) => {
    const page = await reports.open(tuning, { width })
    await page.getByRole("searchbox").fill("neighbour")
    await page.locator(".main-chart .mark").nth(6).hover()
    expect(await texts(".tooltip:visible b")).toEqual(["E107 Or-opt"])
    await page.locator(".main-chart .mark").nth(6).click()
    expect((await texts("tr:target:visible td")).slice(0, 2)).toEqual(["E107", expect.stringContaining("Or-opt")])
    const { y } = await page.locator("tr:target").boundingBox()
    expect(y > 0 && y < 800).toBe(true)
  })

  test("where points crowd, a click opens the run that the tooltip names, and Back returns to that point", async () => {
    const runs = Array.from({ length: 126 }, (_, index) => [`Try ${index}`, 1000 - index + (index % 3), 5])
    const directory = writeJournal(project().directory, tuningEvents({ runs, moreMetrics: 0 }))
    const page = await reports.open(await reports.write(directory, home.env), { width: 375 })
    for (const index of [20, 61, 62, 100]) {
      const mark = page.locator(".main-chart .mark").nth(index)
      await mark.scrollIntoViewIfNeeded()
      const { x, y, width, height } = await mark.boundingBox()
      await page.mouse.move(x + width / 2, y + height / 2)
      const [named] = await texts(".tooltip:visible b")
      await page.mouse.down()
      await page.mouse.up()
      expect((await texts("tr:target"))[0]).toMatch(new RegExp(`${/Try \d+/.exec(named)}\\b`))
      await page.goBack()
      expect(await page.locator(".main-chart .mark:focus").getAttribute("aria-label")).toStartWith(`${named}\n`)
    }
  })

  test("a chart is one stop for Tab, the arrows move along it, and Enter goes to the row", async () => {
    const page = await reports.open(tuning)
    await page.locator(".cards a").last().focus()
    await page.keyboard.press("Tab")
    expect(await texts(".tooltip:visible b")).toEqual(["E121 Reorder the moves"])
    for (const key of ["Home", ...Array(4).fill("ArrowRight")]) await page.keyboard.press(key)
    expect(await texts(".tooltip:visible > *")).toEqual([
      "E105 2-opt until it settles",
      expect.stringMatching(/^18950 · failed/),
    ])
    await page.keyboard.press("Enter")
    await page.locator("#run-5:focus").waitFor()
    expect(await page.locator(".main-chart .mark[tabindex='0']").count()).toBe(1)
  })

  test("in a notebook too long to show whole, every point still has a row", async () => {
    const runs = Array.from({ length: 5000 }, (_, index) => [`Try ${index}`, index === 777 ? 1 : 100 + (index % 37), 5])
    const directory = writeJournal(project().directory, tuningEvents({ runs, moreMetrics: 0 }))
    const page = await reports.open(await reports.write(directory, home.env))
    const targets = await page.$$eval("a[href^='#run-']", (links) =>
      links.map(({ hash }) => document.querySelector(hash)?.id),
    )
    expect(targets).toContain("run-778")
    expect(targets).not.toContain(undefined)
    expect(await texts("#experiments > p")).toEqual([expect.stringContaining("of 5,000 experiments")])
  })

  test("with no direction, the page names the flags that give one", async () => {
    const events = tuningEvents().map(({ better, ...event }) => event)
    const directory = writeJournal(project().directory, events)
    await reports.open(await reports.write(directory, home.env))
    const [command] = await texts(".lead code")
    expect(command).toBe("logbook report --metric length --better lower")
    await reports.open(await reports.write(directory, home.env, ...command.split(" ").slice(2)))
    expect(await texts(".lead .figure")).toEqual(["18171 −91.1%"])
    expect(reports.troubles).toEqual([])
  })
})
