// Plays docs/day.md: the page's own spec, alert and commands, on OpenCode 2's real background service.
import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { makeRepository } from "../harness/git.ts"
import { ROOT, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { done, recorded, shell, writing } from "../ledger/support.ts"
import { askingForChanges, asService, begin } from "../sessions/scenes.ts"

const PAGE = readFileSync(join(ROOT, "docs/day.md"), "utf8")
const blocks = (language) => [...PAGE.matchAll(RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map(([, text]) => text)
const withoutFigures = (text) => text.replace(/(?<=Sessions\n +)\w+|<?\$[\d.]+|<?\d+[smh]\b/g, "").replace(/\s+/g, " ")

test("the day that the manual walks through goes as it says", async () => {
  const [[spec], [alert, summary], [answering, reading, reviewing, goingOn]] = ["markdown", "text", "sh"].map(blocks)
  const alerts = []
  using receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      alerts.push(`${request.headers.get("title")}\n${await request.text()}\n`)
      return new Response()
    },
  })
  const options = { notify: { url: String(receiver.url), after: 0.2 } }
  const config = { permissions: askingForChanges(2).permissions.filter(({ action }) => action === "shell") }
  const host = await asService(
    await startHost({ options, config, snapshots: true, price: { input: 600, output: 3000 } }),
  )
  try {
    const directory = join(host.home.root, "shop")
    const file = write(join(directory, "specs/refunds.md"), spec)
    write(join(directory, "package.json"), { scripts: { test: "grep 201 src/refunds.ts" } })
    write(join(directory, ".npmrc"), "update-notifier=false\n")
    write(join(directory, "src/legacy/refund.ts"), "export const old = true\n")
    makeRepository(directory)

    /** Runs a block's commands, and returns what each has printed. */
    async function type(block) {
      const printed = []
      for (const line of block.trim().split("\n")) {
        const [, ...args] = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""))
        const { code, stdout, stderr } = await logbook(args, { env: host.home.env, cwd: directory })
        expect([line, code, stderr]).toEqual([line, 0, ""])
        printed.push(stdout)
      }
      return printed
    }

    const work = [
      call("tasks", { open: "specs/refunds.md" }),
      [writing("db/refunds.sql"), done("T001")],
      [writing("src/refunds.ts", "200\n"), done("T002")],
      [writing("src/refunds.ts", "201\n"), done("T002")],
      [shell(host, "rm -rf src/legacy"), done("T003")],
      call("tasks", { update: [{ id: "T004", status: "blocked", note: "The staging token has expired" }] }),
      "Refunds work. Staging needs a new token.",
    ]
    const id = await begin(host, "Refunds", work, { directory })
    expect(await until(() => alerts[0])).toBe(alert)
    expect((await type(answering))[0]).toContain("rm -rf src/legacy")
    await host.wait(id)
    await recorded(host, id)
    await until(() => alerts[1])
    expect(existsSync(join(directory, "src/legacy"))).toBe(false)
    expect(readFileSync(file, "utf8")).toBe(spec.replace(/\[ \](?= T00[123])/g, "[x]"))

    const [printed] = await type(reading)
    expect(withoutFigures(printed)).toBe(withoutFigures(summary))
    const [patch, markdown] = await type(reviewing)
    expect(patch).toContain("-export const old = true")
    expect(markdown).toMatch(/### Done and proven\n\n- \*\*T002\*\*/)

    host.model.script(id, [done("T004")])
    await type(goingOn)
    await until(() => readFileSync(file, "utf8").includes("[x] T004"))
    await host.wait(id)
  } finally {
    await host.stop()
  }
})
