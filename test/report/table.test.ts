import { beforeAll, describe, expect, test } from "bun:test"
import { CHROMIUM } from "../harness/browser.ts"
import { projects } from "../research/project.ts"
import { useReports, WIDTHS } from "./browser.ts"
import { RUNS, tuningEvents, writeJournal } from "./tuning.ts"

const { home, project } = projects()

describe.skipIf(!CHROMIUM)("the table in Chromium", () => {
  const reports = useReports()
  const { texts } = reports
  const numbers = () =>
    reports.page.$$eval("tbody tr:not([hidden])", (rows) => rows.map(({ id }) => Number(id.slice("run-".length))))
  let tuning
  beforeAll(async () => {
    tuning = await reports.write(writeJournal(project().directory, tuningEvents({ moreMetrics: 10 })), home.env)
  })

  test("results that differ read differently, against the baseline and against the best", async () => {
    await reports.open(tuning)
    for (const heading of ["vs baseline", "vs best"]) {
      const column = (await texts("th")).indexOf(heading) + 1
      const changes = (await texts(`td:nth-child(${column})`)).filter(Boolean)
      expect(new Set(changes).size).toBe(18)
    }
  })

  test.each([...WIDTHS.map((width) => [width, "screen"]), [718, "print"]])(
    "at %d px on %s, a row shows all 12 metrics with every digit",
    async (width, media) => {
      const page = await reports.open(tuning, { width, media })
      const [row] = await texts("#run-2")
      const counters = Array.from({ length: 10 }, (_, at) => 123456789013 + at)
      for (const value of [22880, 31, ...counters]) expect(row).toMatch(new RegExp(`\\b${value}\\b`))
      const cutOff = await page.locator(".table").evaluate((box) => {
        box.scrollLeft = box.scrollWidth
        return box.querySelector("table").getBoundingClientRect().right - box.getBoundingClientRect().right
      })
      expect(cutOff).toBeLessThanOrEqual(0)
      expect(await reports.overflow()).toBe(0)
    },
  )

  test("a table that is too wide can be scrolled to its last digit", async () => {
    const metrics = Object.fromEntries(["a", "b", "c", "d"].map((key) => [key.repeat(30), 123456789012345]))
    const events = [1, 2].map(() => ({
      type: "experiment_end",
      name: "Wide",
      status: "success",
      metrics,
      better: "lower",
    }))
    const page = await reports.open(await reports.write(writeJournal(project().directory, events), home.env), {
      width: 900,
    })
    await page.locator(".table").hover()
    await page.mouse.wheel(2000, 0)
    await page.waitForFunction(() => document.querySelector("td:last-child").getBoundingClientRect().right < innerWidth)
    expect(await page.locator(".table").evaluate((box) => box.scrollLeft)).toBeGreaterThan(0)
  })

  test("success includes the best run, and a failure is found by either word", async () => {
    const page = await reports.open(tuning)
    await page.getByRole("combobox").selectOption("success")
    expect(await numbers()).toHaveLength(18)
    expect(await numbers()).toContain(21)
    await page.getByRole("combobox").selectOption("")
    for (const word of ["failed", "failure"]) {
      await page.getByRole("searchbox").fill(word)
      expect(await numbers()).toEqual([5, 9, 15])
    }
  })

  test("after Back, the menu and the rows agree", async () => {
    const page = await reports.open(tuning)
    await page.getByRole("combobox").selectOption("failure")
    await page.goto("about:blank")
    await page.goBack()
    await page.getByText("3 of 21").waitFor()
    expect([await page.getByRole("combobox").inputValue(), await numbers()]).toEqual(["failure", [5, 9, 15]])
  })

  test("a heading sorts by keyboard", async () => {
    const page = await reports.open(tuning)
    await page.getByRole("button", { name: "length" }).press("Enter")
    expect((await numbers()).slice(0, 2)).toEqual([21, 20])
  })

  test("sorting from the sticky heading shows the first rows", async () => {
    const page = await reports.open(tuning)
    await page.locator("tbody tr").last().scrollIntoViewIfNeeded()
    const { x, y } = await page.getByRole("button", { name: "length" }).boundingBox()
    expect((await page.locator("tbody tr").first().boundingBox()).y).toBeLessThan(0)
    await page.mouse.click(x + 5, y + 5)
    const first = await page.locator("tbody tr").first().boundingBox()
    expect([(await numbers())[0], first.y > 0 && first.y < 100]).toEqual([21, true])
  })

  test("a typed hyphen finds a minus sign", async () => {
    const page = await reports.open(tuning)
    const [change] = /−[\d.]+%/.exec((await texts("#run-2"))[0])
    await page.getByRole("searchbox").fill(change.replace("−", "-"))
    expect(await numbers()).toEqual([2])
  })

  test("print says which filter is on", async () => {
    const page = await reports.open(tuning)
    await page.getByRole("combobox").selectOption("failure")
    await page.getByRole("searchbox").fill("opt")
    await page.emulateMedia({ media: "print" })
    expect(await texts(".controls > :visible:not(.hint)")).toEqual(["1 of 21", "Filtered by failed and “opt”"])
  })

  test.skipIf(!Bun.which("pdftotext"))("no printed page ends in a heading", async () => {
    const findings = ["insight", "decision", "blocker"].map((type) => ({
      type,
      title: `One ${type}`,
      description: "Why",
    }))
    const directory = writeJournal(project().directory, [...tuningEvents(), ...findings])
    await reports.open(await reports.write(directory, home.env), { media: "print" })
    expect(await reports.strandedHeadings([130, 150, 230, 297])).toEqual([])
  })

  test.skipIf(!Bun.which("pdftotext"))("each printed page of the table has its headings", async () => {
    const directory = writeJournal(project().directory, tuningEvents({ runs: [...RUNS, ...RUNS, ...RUNS] }))
    const page = await reports.open(await reports.write(directory, home.env), { media: "print" })
    const { stdout } = Bun.spawnSync(["pdftotext", "-layout", "-", "-"], { stdin: await page.pdf({ format: "A4" }) })
    const pages = String(stdout)
      .split("\f")
      .filter((text) => text.includes("counter_1:"))
    expect(pages.length).toBeGreaterThan(2)
    for (const text of pages) expect(text).toMatch(/Experiment\s+Outcome\s+length/)
  })
})
