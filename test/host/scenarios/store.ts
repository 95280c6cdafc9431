import { expect, test } from "bun:test"
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { until } from "../../harness/until.ts"
import { lastRound, notesIn, PLAN, planned, statuses, task, update } from "../helpers.ts"

export function store(host) {
  const filesOf = (id) => readdirSync(dirname(host.home.planFile(id))).filter((name) => name.startsWith(id))
  const history = (id) => readFileSync(host.home.planFile(id).replace(/json$/, "history.jsonl"), "utf8")

  test("a new session starts empty, and a plan's files are private", async () => {
    const [other, id] = [await planned(host), await host.create()]
    expect(await host.run(id, [call("tasks", {})])).toEqual(["The plan is empty."])
    expect(filesOf(id)).toEqual([])
    expect(statSync(host.home.planFile(other)).mode & 0o777).toBe(0o600)
  })

  test("a file of opencode2-tasks opens unchanged", async () => {
    const id = await host.create()
    const text = JSON.stringify(PLAN, null, 2)
    write(host.home.planFile(id), text)
    const [result] = await host.run(id, [call("tasks", {})])
    expect(result).toContain("[~] T1 Write the parser")
    expect(readFileSync(host.home.planFile(id), "utf8")).toBe(text)
  })

  test("a hand edit is picked up with no round, as Windows saves it", async () => {
    const id = await planned(host)
    write(
      host.home.planFile(id),
      '\ufeff[\r\n// mine\r\n{"id": "T1", "summary": "Write the parser", "status": "Done",},\r\n]',
    )
    await until(() => history(id).includes('"by":"outside"'))
    expect((await host.run(id, [call("tasks", {})]))[0]).toBe("1/1 done.\n[x] T1 Write the parser")
  })

  test("a half-typed file leaves the last good plan, and is kept", async () => {
    const id = await planned(host)
    write(host.home.planFile(id), '[{"id": "T1", "summ')
    const [read] = await host.run(id, [call("tasks", {}), update("T2", "done")])
    expect(read).toMatch(/T3 Write docs\n.*unreadable/)
    expect(statuses(host, id)).toEqual(["T1 in_progress", "T2 done", "T3 pending"])
    expect(readFileSync(`${host.home.planFile(id)}.damaged-1`, "utf8")).toBe('[{"id": "T1", "summ')
  })

  test("deleting the file clears that plan alone, and the model is told", async () => {
    const [id, other] = [await planned(host), await planned(host, [task("A", "Stay")])]
    rmSync(host.home.planFile(id))
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringMatching(/removed T1.*The plan is empty/s)])
    expect(statuses(host, other)).toEqual(["A pending"])
  })

  test("deleting the session removes its files", async () => {
    const id = await planned(host)
    expect(filesOf(id).length).toBeGreaterThan(1)
    await host.remove(id)
    await until(() => filesOf(id).length === 0)
  })
}
