// Plays docs/guide/night.md: the page's own spec, alert and commands, on OpenCode 2's real background service.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { readLease } from "../../src/app/run/lease.ts"
import { runFolder } from "../../src/runner/log.ts"
import { logbook } from "../harness/cli.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { ROOT, write } from "../harness/home.ts"
import { until } from "../harness/until.ts"
import { block, done, put, sh, startStage } from "../run/stage.ts"
import { askingForChanges } from "../sessions/scenes.ts"

const BRANCH = "logbook/specs-refunds"
const PAGE = readFileSync(join(ROOT, "docs/guide/night.md"), "utf8")
const blocks = (language) => [...PAGE.matchAll(RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, "g"))].map(([, text]) => text)
const IDS_AND_FIGURES = /\b[0-9a-f]{7}\b|(?<=^ {2}|· )\w{6}(?= {2}|$)|<?\$[\d.]+|<?\d+[smh]\b/gm
const withoutFigures = (text) => text.replace(IDS_AND_FIGURES, "").replace(/\s+/g, " ")

test("the night that the manual walks through goes as it says", async () => {
  const [[spec], [alert, summary], commands] = ["markdown", "text", "sh"].map(blocks)
  const [starting, answering, reading, reviewing, goingOn] = commands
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
  const stage = await startStage({ options, config, snapshots: true, price: { input: 600, output: 3000 } })
  const directory = join(stage.host.home.root, "shop")
  const where = { env: stage.env, cwd: directory }
  try {
    const file = write(join(directory, "specs/refunds.md"), spec)
    write(join(directory, "package.json"), { scripts: { test: "grep 201 src/refunds.ts" } })
    write(join(directory, ".npmrc"), "update-notifier=false\n")
    write(join(directory, "src/legacy/refund.ts"), "export const old = true\n")
    makeRepository(directory)
    const git = (...args) => runGit(directory, ...args)

    /** Runs a block's commands, and returns what each has printed. */
    async function type(lines) {
      const printed = []
      for (const line of lines.trim().split("\n")) {
        const { code, stdout, stderr } = await logbook(line.split(" ").slice(1), where)
        expect([line, code, stderr]).toEqual([line, 0, ""])
        printed.push(stdout)
      }
      return printed
    }

    stage.script("Storage", [put("db/refunds.sql", "create table refunds;\n"), done("T001")], "The table is there.")
    stage.script(
      "Endpoint",
      [put("src/refunds.ts", "200\n"), done("T002")],
      [put("src/refunds.ts", "201\n"), done("T002")],
      [sh("rm -rf src/legacy"), done("T003")],
      "Refunds work.",
    )
    stage.script("Release", block("T004", "The staging token has expired"), "Staging needs a new token.")
    expect((await type(starting))[0]).toContain("4 tasks in 3 jobs")
    expect(await until(() => alerts[0])).toBe(alert)
    expect((await type(answering))[0]).toContain("rm -rf src/legacy")
    await until(() => alerts.some((text) => text.startsWith("Stopped")))
    await until(() => !readLease(runFolder(directory, "specs/refunds.md", stage.env)).runner)
    expect(git("ls-tree", "-r", "--name-only", BRANCH)).not.toContain("src/legacy")
    expect(git("show", `${BRANCH}:specs/refunds.md`)).toBe(spec.replace(/\[ \](?= T00[123])/g, "[x]").trim())
    expect([readFileSync(file, "utf8"), git("status", "--porcelain")]).toEqual([spec, ""])

    const [printed] = await type(reading)
    expect(withoutFigures(printed)).toBe(withoutFigures(summary))
    const [patch, markdown] = await type(reviewing)
    expect(patch).toContain("-export const old = true")
    expect(markdown).toMatch(/### Done and proven\n\n- \*\*T002\*\*/)

    stage.script("Release", done("T004"), "It is on staging.")
    await type(goingOn)
    expect(git("show", `${BRANCH}:specs/refunds.md`)).toContain("[x] T004")
  } finally {
    // A runner that is left would start the service again.
    await logbook(["stop", "specs/refunds.md"], where)
    await stage.stop()
  }
})
