import { beforeAll, describe, expect, test } from "bun:test"
import { CHROMIUM } from "../harness/browser.ts"
import { write } from "../harness/home.ts"
import { writeNight } from "../research/night.ts"
import { projects } from "../research/project.ts"
import { useReports } from "./browser.ts"

const { home, project } = projects()

if (!CHROMIUM) console.warn("Found no Chromium, so the report is not tested in a browser. Install it, or set CHROMIUM.")

test.if(Boolean(process.env.CI))("CI has Chromium", () => expect(CHROMIUM).toBeString())

describe.skipIf(!CHROMIUM)("the report in Chromium", () => {
  const reports = useReports()
  const { texts, overflow, troubles } = reports
  let night
  beforeAll(async () => {
    night = await reports.write(writeNight(project().directory), home.env)
  })

  test("tells the whole story, and loads nothing", async () => {
    const page = await reports.open(night)
    expect(await texts(".lead .figure")).toEqual(["80.4 −56.3%"])
    expect(await texts("h2")).toEqual(["Results", "Approaches", "Findings", "Blockers", "Plan", "Experiments"])
    expect(await texts("figcaption h3")).toEqual(["p95_ms", "recall", "index_size"])
    expect(await page.locator(".best-so-far").count()).toBe(1)
    expect(await page.locator(".track i").count()).toBe(4)
    expect(await texts("tbody tr:nth-child(4) code")).toEqual(["index=ivf"])
    expect(troubles).toEqual([])
  })

  test("sorts with the crashes last, and filters", async () => {
    const page = await reports.open(night)
    for (const first of ["Set cache_mb to 256", "Set probes to 32"]) {
      await page.getByRole("button", { name: "p95_ms" }).click()
      expect((await texts("td.name"))[0]).toStartWith(first)
      expect((await texts("td.outcome")).slice(-3)).toEqual(["failed", "failed", "running"])
    }
    await page.getByRole("searchbox").fill("CODES")
    expect(await texts("output")).toEqual(["4 of 35"])
    await page.getByRole("combobox").selectOption("failure")
    expect(await texts("tbody tr:visible .name > small")).toEqual(["The codebook did not converge"])
  })

  test("the timeline has a key, and an axis on which a task's bar starts at its time", async () => {
    const page = await reports.open(night)
    expect(await texts(".plan .legend span")).toEqual(
      expect.arrayContaining(["worked on, and finished", "worked on, not finished"]),
    )
    expect(await texts(".axis span span")).toEqual(["23:00", "9 Mar", "01:00", "02:00"])
    const [midnight, one] = await Promise.all([1, 2].map((at) => page.locator(".track u").nth(at).boundingBox()))
    const { x } = await page.locator(".track i").first().boundingBox()
    expect((x - midnight.x) / (one.x - midnight.x)).toBeCloseTo(-2, 1)
  })

  test("names the point under the pointer", async () => {
    const page = await reports.open(night)
    await page.locator(".record").last().hover()
    expect(await texts(".tooltip:visible b")).toEqual(["E32 Set cache_mb to 256"])
  })

  test("follows the dark theme, and fits a phone", async () => {
    const page = await reports.open(night)
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
    const light = await background()
    await page.emulateMedia({ colorScheme: "dark" })
    expect(await background()).not.toBe(light)
    await page.setViewportSize({ width: 360, height: 740 })
    expect(await overflow()).toBe(0)
    const table = await page.locator("table").boundingBox()
    expect(table.x + table.width).toBeLessThanOrEqual(360)
  })

  test("shows markup and endless words as text, and the stored plan", async () => {
    const text = `</script><img src=x onerror=alert(1)>"'${"w".repeat(300)}`
    const { directory, log } = project()
    await log({ type: "approach", id: text, title: text, description: text })
    await log({ type: "hypothesis", text, status: text })
    for (const value of [2, 1]) {
      await log({
        type: "experiment_end",
        name: text,
        approach_id: text,
        params: { [text]: value },
        metrics: { [text]: value },
        better: "lower",
      })
    }
    await log({ type: "blocker", title: text, severity: text })
    await log({ type: "decision", question: text, choice: text, alternatives: [text] })
    write(home.planFile("ses_a"), [{ id: "T1", parent_id: null, status: "done", summary: text }])
    const page = await reports.open(await reports.write(directory, home.env), { width: 360 })
    expect(await page.locator("img, [onerror]").count()).toBe(0)
    expect(await texts(".task span")).toEqual([text])
    expect(await overflow()).toBe(0)
    expect(troubles).toEqual([])
  })
})
