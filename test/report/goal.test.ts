import { beforeAll, describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { CHROMIUM } from "../harness/browser.ts"
import { logbook } from "../harness/cli.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { projects } from "../research/project.ts"
import { useReports, WIDTHS } from "./browser.ts"
import { GOAL, goalEvents, tuningEvents, writeJournal } from "./tuning.ts"

const { home, project } = projects()

describe.skipIf(!CHROMIUM)("a report with a goal, in Chromium", () => {
  const reports = useReports()
  const { texts } = reports
  const show = async (events) => reports.open(await reports.write(writeJournal(project().directory, events), home.env))
  const { directory } = project()
  const code = join(directory, "plan.js")
  let url

  beforeAll(async () => {
    write(code, "baseline")
    const commit = runGit(makeRepository(directory), "rev-parse", "--short", "HEAD")
    write(code, "the best")
    const snapshot = runGit(directory, "stash", "create")
    write(code, "something later")
    const special = {
      1: { measured: false },
      11: { status: "failure", discarded: true },
      20: { snapshot, branch: "kicks" },
    }
    const events = goalEvents((index) => ({ commit, dirty: true, branch: "main", ...special[index] }))
    url = await reports.write(writeJournal(directory, events), home.env)
  })

  test("a discarded run that cheated does not stretch the scale, and numbers that never vary get no chart", async () => {
    const end = (length, index) => ({
      type: "experiment_end",
      name: `run ${index}`,
      metrics: { length, time: 10, cities: 500 },
      measured: true,
      ...(length === 10 && { status: "failure", discarded: true }),
    })
    await show([GOAL, ...[203184, 18420, 10, 18171, 18300, 18200].map(end)])
    expect(await texts(".off-scale")).toContain("Off the scale: 203184 (#1, the baseline), 10 (#3).")
    expect(await texts("figcaption h3")).toEqual(["length", "time"])
    expect(await texts(".constants")).toEqual(["The same in every run that gave them: cities 500."])
    expect((await texts("table"))[0]).not.toMatch(/cities|−100/)
  })

  test("the headline says that the best is a median, and what ties with it; the time of a run gets no chart", async () => {
    const end = (samples, index) => ({
      type: "experiment_end",
      experiment_id: `E${index + 1}`,
      name: `run ${index + 1}`,
      metrics: { length: samples[1], time: 10, wall_s: index },
      measured: true,
      runs: 3,
      ranges: { length: [samples[0], samples[2]] },
      samples: { length: samples },
    })
    const results = [
      [200, 201, 202],
      [150, 300, 637],
      [98, 100, 103],
      [99, 101, 102],
      [110, 111, 112],
    ]
    await show([GOAL, ...results.map(end)])
    expect((await texts(".lead .line")).slice(1)).toEqual([
      "Best run: E3 run 3",
      "The median of 3 runs, 98 to 103. It kept the limit time < 2000",
      "It ties with E4 run 4",
    ])
    expect((await texts("#run-5"))[0]).not.toContain("within noise")
    expect(await texts("figcaption h3")).toEqual(["length", "time"])
  })

  test("it leads with the goal, and a run past a limit is not the best", async () => {
    await reports.open(url)
    expect((await texts("main > *"))[0]).toBe("Goal min length, time < 2000")
    expect(await texts(".lead h3, .lead .figure")).toEqual(["Best length · measured by Logbook", "18171 −91.1%"])
    expect(await texts(".lead .line")).toContain("Best run: E23 Reorder the moves on kicks")
    expect(await texts(".lead .line")).toContain("It kept the limit time < 2000")
    expect((await texts("#run-11"))[0]).toMatch(/17467 breaks the limit time < 2000\s+past a limit\s+18120/)
    expect(await texts("#run-14 .outcome")).toEqual(["discarded"])
  })

  test("its command restores the best run's code, and no row names a commit that lacks its code", async () => {
    await reports.open(url)
    const [command] = await texts(".restore pre")
    expect((await texts(".restore p"))[0]).toContain("it is not the code that is there now: plan.js differs")
    expect((await logbook(command.split(" ").slice(1), { cwd: directory, env: home.env })).code).toBe(0)
    expect(readFileSync(code, "utf8")).toBe("the best")
    expect(await texts("#run-22 .id")).toEqual(["measured · series 2 · main · uncommitted"])
  })

  test.each([...WIDTHS.map((width) => [width, "screen"]), [718, "print"]])(
    "at %d px on %s, the limit parts the runs that keep it from those that do not, and each series is drawn",
    async (width, media) => {
      const page = await reports.open(url, { width, media })
      expect(await texts("figcaption")).toEqual([
        expect.stringMatching(/^length\s+series 2 of 2 · 203184 → 18171/),
        expect.stringMatching(/^length\s+series 1 of 2 · 950 → 400/),
        expect.stringMatching(/^time/),
      ])
      const time = page.locator("figure").last()
      const above = await time.evaluate((figure) => {
        const middle = (element) => element.getBoundingClientRect().y + element.getBoundingClientRect().height / 2
        const limit = middle(figure.querySelector(".limit"))
        return [...figure.querySelectorAll(".mark")].filter((mark) => middle(mark) < limit).map(({ hash }) => hash)
      })
      expect(above).toEqual(["#run-7", "#run-11"])
      expect(await time.locator(".legend").innerText()).toContain("limit: time < 2000")
      expect(await time.locator(".divider").allInnerTexts()).toEqual(["series 2"])
      expect(await reports.overflow()).toBe(0)
    },
  )

  test("a reported number looks different from a measured one, in the chart and in the table", async () => {
    const page = await reports.open(url)
    const style = (selector, name) =>
      page
        .locator(selector)
        .first()
        .evaluate((each, name) => getComputedStyle(each)[name], name)
    const fills = await Promise.all([4, 5].map((run) => style(`.mark[href="#run-${run}"]`, "backgroundColor")))
    expect(fills[0]).not.toBe(fills[1])
    expect(await Promise.all([4, 5].map((run) => style(`#run-${run} .number > span`, "fontStyle")))).toEqual([
      "italic",
      "normal",
    ])
  })

  test("a commit that every run of an older journal names is not given as their code", async () => {
    await show(tuningEvents().map((event) => ({ ...event, commit: "abc1234" })))
    expect((await texts("body"))[0]).not.toContain("abc1234")
    expect(await texts(".restore")).toEqual([expect.stringContaining("other runs name the same commit")])
  })

  test("it says so when no run keeps the limits, and when the baseline does not", async () => {
    const end = (length, time) => ({
      type: "experiment_end",
      name: `Run ${length}`,
      status: "success",
      metrics: { length, time },
    })
    await show([GOAL, end(10, 3000)])
    expect(await texts(".lead .below")).toEqual(["No run has kept the limits, so there is no best."])
    await show([GOAL, end(10, 3000), end(12, 100)])
    expect(await texts(".lead .figure, .lead .line:first-child")).toEqual([
      "12 +20.0%",
      "From a baseline of 10, which is past a limit",
    ])
    expect(reports.troubles).toEqual([])
  })
})
