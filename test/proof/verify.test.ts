// `logbook verify FILE`, as CI runs it: in a fresh clone, with no OpenCode and nothing stored.
import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook, startLogbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { until } from "../harness/until.ts"
import { useScratchHome } from "../plan/support.ts"
import { LIBRARY, repository } from "./support.ts"

const home = useScratchHome()
const box = (mark, id, ...checks) =>
  `- [${mark}] ${id} Work on ${id}\n${checks.map((check) => `  - check: \`${check}\`\n`).join("")}`

function project(plan, files = {}) {
  const cwd = repository({ home }, { "PLAN.md": plan, ...files })
  return { cwd, verify: (...args) => logbook(["verify", ...args], { env: home.env, cwd, runtime: "node" }) }
}

test("it runs each done task's command once, and changes no tick", async () => {
  const plan = [
    box("x", "T001", "node --test"),
    box("x", "T002", "node --test", "test -e sum.js"),
    box("x", "T003"),
    box(" ", "T004", "false"),
  ].join("")
  const { cwd, verify } = project(plan, LIBRARY)
  expect(await verify("PLAN.md")).toEqual({
    code: 0,
    stderr: "",
    stdout: [
      ...["[✓] node --test", "    T001, T002 · 2 passed"],
      ...["[✓] test -e sum.js", "    T002 · passed"],
      "2 of 2 checks passed. 1 done task has no check that can fail.\n",
    ].join("\n"),
  })

  write(join(cwd, "sum.js"), "exports.sum = () => 0\n")
  const { code, stdout } = await verify("PLAN.md")
  expect([code, readFileSync(join(cwd, "PLAN.md"), "utf8")]).toEqual([1, plan])
  expect(stdout).toMatch(/^\[✗\] node --test\n {4}T001, T002 · failed \(exit 1\)\n.*adds.*1 of 2 checks passed/s)
})

test("a run with no test fails though it exits 0, and a check that cannot fail is named", async () => {
  const { verify } = project(box("x", "T001", "node --test") + box("x", "T002", "touch ran || true"))
  const { code, stdout, stderr } = await verify("PLAN.md", "--json")
  expect([code, JSON.parse(stdout)]).toEqual([
    1,
    [{ command: "node --test", exit: 0, tasks: ["T001"], fault: "ran no test" }],
  ])
  expect(stderr).toContain("The check of T002, `touch ran || true`, proves nothing")
})

test("a file that only asserts is a test", async () => {
  const { verify } = project(box("x", "T001", "node --test"), { "a.test.js": 'require("node:assert").ok(1)\n' })
  expect(await verify("PLAN.md")).toMatchObject({ code: 0, stdout: expect.stringContaining("T001 · 1 passed") })
})

test.each([
  ["missing.md", "missing.md does not exist"],
  ["README.md", "has no boxes"],
])("%s is refused with the cause", async (name, cause) => {
  const { code, stderr } = await project(box("x", "T001")).verify(name)
  expect([code, stderr]).toEqual([64, expect.stringContaining(cause)])
})

test("an interrupt ends the check with all that it started", async () => {
  const pidFile = join(home.root, "pid")
  const { cwd } = project(box("x", "T001", `sleep 100 & echo $! > ${pidFile}; wait $!`))
  const { child, done } = startLogbook(["verify", "PLAN.md"], { env: home.env, cwd })
  const pid = await until(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")))
  child.kill("SIGINT")
  await done
  const state = () => Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]).stdout.toString()
  await until(() => !state().startsWith("S"))
  expect(child.signalCode).toBe("SIGINT")
})
