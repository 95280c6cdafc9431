// The report of a run with no research, beside `logbook summary` of the same run.
import { beforeAll, expect, test } from "bun:test"
import { call } from "../harness/model.ts"
import { command, done, play, shell, writing } from "../ledger/support.ts"
import { WIDTHS } from "./browser.ts"
import { tuningEvents, writeJournal } from "./tuning.ts"

const MARKUP = "<img src=x onerror=alert(1)> & `<b>`"
const TASKS = [
  { id: "T1", summary: "Write the parser", status: "in_progress", check: "test -f parser.ts" },
  { id: "T2", summary: "Integration tests pass" },
  { id: "T3", summary: "Deploy to staging" },
  { id: "T4", summary: `Document ${MARKUP}` },
]
const COMMIT = "git add parser.ts && git -c user.name=T -c user.email=t@localhost commit -m 'Add the parser'"

export function sessions(host, reports) {
  const { texts } = reports
  const report = (...flags) => reports.write(host.project, host.home.env, ...flags)
  let id
  let url

  beforeAll(async () => {
    id = await host.create()
    await play(host, id, [
      call("tasks", { tasks: TASKS }),
      writing("parser.ts"),
      shell(host, COMMIT),
      shell(host, TASKS[0].check),
      done("T1"),
      [writing("parser.test.ts"), shell(host, "exit 1")],
      done("T2"),
      shell(host, TASKS[0].check),
      call("tasks", { update: [{ id: "T3", status: "blocked", note: "It needs a token" }] }),
      `All done. ${MARKUP}`,
    ])
    url = await report()
  })

  test("it has each part of the summary, with the same words", async () => {
    await reports.open(url)
    const titles = await texts(".part h4")
    expect(titles).toEqual(
      expect.arrayContaining([
        "Doubts",
        "Done and proven",
        "Done on the agent's word",
        "Blocked",
        "Still open",
        "Files",
        "Commits",
        "Timeline",
      ]),
    )
    const words = (text) =>
      text
        .replace(/\[.\]|[✓●○◐!│`]/g, " ")
        .split(/\s+/)
        .filter(Boolean)
        .sort()
    const { stdout } = await command(host, "summary")
    const [, ...parts] = stdout.trim().split("\n\n")
    const shown = (await texts(".part"))
      .filter((text) => !text.startsWith("Timeline"))
      .map((text) => text.replace(/^\+\d+ −\d+ in .*/gm, ""))
    expect(shown.map(words)).toEqual(parts.map(words))
    expect(stdout).toContain((await texts(".session header p"))[0])
  })

  test("its cards tell proof from claim, and a model's markup stays text", async () => {
    const page = await reports.open(url)
    expect((await texts(".card")).map((text) => text.replace(/\s+/g, " "))).toEqual([
      "Tasks done 2 of 4 1 proven by a check, 1 done with no proof, 1 blocked, 1 still open",
      "Doubts 1 about tasks that are done",
      "Files changed 2 1 commit",
      expect.stringMatching(/^Spent .*\$0/),
    ])
    expect(await texts(".timeline [role=img]")).toEqual(["✓", "●", "!", "○"])
    const [spent] = await texts(".spent")
    expect((await texts("[data-task=T1] .aside"))[0]).toContain(spent)
    expect(await texts("blockquote")).toEqual([`All done. ${MARKUP.replaceAll("`", "")}`])
    expect([await page.locator("img").count(), reports.troubles]).toEqual([0, []])
  })

  test("the timeline has an axis and a key, and the page fits every width", async () => {
    for (const view of [...WIDTHS.map((width) => ({ width })), { width: 718, media: "print" }]) {
      await reports.open(url, view)
      expect((await texts(".axis span span:visible"))[0]).toMatch(/^\d\d:\d\d/)
      expect((await texts(".legend")).join()).toMatch(/proven.*done.*worked on, and finished/s)
      expect(await reports.overflow()).toBe(0)
    }
  })

  test("--session and --since pick the sessions, and older research follows them", async () => {
    const other = await host.create()
    await host.run(other)
    const sessions = async (...flags) => {
      await reports.open(await report(...flags))
      return (await texts(".session header .quiet")).map((text) => text.split(" · ").at(-1))
    }
    expect(await sessions()).toEqual([other, id])
    expect(await sessions("--session", id.slice(-10))).toEqual([id])
    expect(await sessions("--session", ".")).toEqual([other])
    expect(await command(host, "report", "--since", "0.001s")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("a longer --since"),
    })
    writeJournal(host.project, tuningEvents())
    await reports.open(await report())
    expect(await texts("h2")).toEqual(["Sessions", "Research", "Results", "Experiments"])
  })

  test("one logged decision does not make a research report of it", async () => {
    const directory = host.home.project("decided")
    const decision = call("research_log", { type: "decision", title: "Use a table", reason: "It is simpler" })
    await play(host, await host.create({ directory }), [call("tasks", { tasks: TASKS.slice(1) }), decision])
    await reports.open(await reports.write(directory, host.home.env))
    expect(await reports.page.title()).toBe("decided: work report")
    expect(await texts(".card h3")).toEqual(["Tasks done", "Files changed", "Spent", "Decisions"])
  })
}
