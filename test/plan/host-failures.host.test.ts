// A failure of the host is not taken for "there is no such session".
import { afterAll, describe, expect, test } from "bun:test"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { look, planBecomes, planned, statuses, useHost } from "../host/helpers.ts"

const folder = mkdtempSync(join(tmpdir(), "logbook-failures-"))
const FAILURES = write(join(folder, "failures"), "0")
afterAll(() => rmSync(folder, { recursive: true }))

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, plugin: join(import.meta.dir, "flaky-plugin"), env: { FAILURES } })

  test("one failure during a fork is retried", async () => {
    const id = await planned(host)
    write(FAILURES, "1")
    await planBecomes(host, await host.fork(id), statuses(host, id))
    expect(readFileSync(FAILURES, "utf8")).toBe("0")
  })

  test("a lasting one is logged and stops no turn, and the fork gets its plan when that is over", async () => {
    const id = await planned(host)
    write(FAILURES, "1000")
    const fork = await host.fork(id)
    expect(await host.run(fork, [look()])).toHaveLength(1)
    await until(() => host.log().includes("OpenCode failed to answer"))
    write(FAILURES, "0")
    await host.run(fork)
    expect(statuses(host, fork)).toEqual(statuses(host, id))
  })

  test("a session that does not exist is no failure", async () => {
    const [result] = await host.run(await host.create(), [call("tasks", { open: "ses_none" })])
    expect(result).toContain("This project has no session ses_none.")
  })
})
