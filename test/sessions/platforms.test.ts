// What other systems need, with the platform passed in or pretended. None of this has run on Windows or macOS.
import { afterEach, beforeEach, expect, test } from "bun:test"
import { appendFileSync, chmodSync, linkSync } from "node:fs"
import { join } from "node:path"
import { mainDatabase } from "../../src/sessions/database/locations.ts"
import { follow } from "../../src/sessions/watch/follow.ts"
import { startLogbook } from "../harness/cli.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"
import { until } from "../harness/until.ts"
import { oldProject } from "./scenes.ts"

let home
beforeEach(() => {
  home = scratchHome()
})
afterEach(() => home.remove())

function script(name, text) {
  const file = write(join(home.root, name), `#!/bin/sh\n${text}\n`)
  chmodSync(file, 0o755)
  return file
}

test("on Windows the database is under the user's profile, whatever HOME says", () => {
  const env = { HOME: "/msys/home", USERPROFILE: "/users/me" }
  expect(mainDatabase(env, "win32")).toBe("/users/me/.local/share/opencode/opencode.db")
  expect(mainDatabase(env, "linux")).toBe("/msys/home/.local/share/opencode/opencode.db")
})

test("on Windows opencode.cmd is found, and run through cmd.exe", () => {
  const shim = write(join(home.root, "bin/opencode.cmd"), "@echo off\r\n")
  chmodSync(shim, 0o755)
  const comspec = script("cmd.exe", `case "$*" in *"/c "*opencode.cmd*--version*) echo 2.2.5;; esac`)
  const code = `
    Object.defineProperty(process, "platform", { value: "win32" })
    const { discover, versionOf } = await import(${JSON.stringify(join(ROOT, "src/sessions/program.ts"))})
    console.log(discover(), versionOf(discover()))`
  const env = { ...home.env, PATH: join(home.root, "bin"), comspec }
  expect(String(Bun.spawnSync([process.execPath, "-e", code], { env }).stdout)).toBe(`${shim} 2.2.5\n`)
})

test("on macOS a write to the database's log is seen, though no event tells of it", async () => {
  write(home.database, "")
  // Linux, too, sends a folder no event for a write through a hard link that lies elsewhere.
  const elsewhere = write(join(home.root, "log"), "")
  linkSync(elsewhere, `${home.database}-wal`)
  const looks = { darwin: 0, linux: 0 }
  const stops = Object.keys(looks).map((platform) =>
    follow({ env: home.env, cwd: home.root }, () => ++looks[platform] && [], platform),
  )
  await until(() => looks.darwin === 3 && looks.linux === 3) // A look is repeated twice.
  appendFileSync(elsewhere, "x")
  await until(() => looks.darwin > 3)
  for (const stop of stops) stop()
  expect(looks.linux).toBe(3)
})

test("with no file watcher left, wait still sees the turn end", async () => {
  const refuse = `require("node:fs").watch = () => { throw Object.assign(new Error("no instance"), { code: "EMFILE" }) }`
  const env = { ...home.env, NODE_OPTIONS: `--require ${write(join(home.root, "no-watchers.cjs"), refuse)}` }
  const message = (id, role, finished) => ["INSERT INTO messages VALUES (?, 's', ?, '[]', ?)", [id, role, finished]]
  oldProject(home.root, "INSERT INTO sessions VALUES ('s', 'Old', 1, 1, 1)", message("1", "user", null))
  const waiter = startLogbook(["wait", "s", "--timeout", "40"], { env, runtime: "node" })
  await until(() => waiter.output.stderr.includes("Waiting until"))
  await Bun.sleep(1500) // Past the looks that follow the first one unasked.
  oldProject(home.root, message("2", "assistant", 5))
  expect(await waiter.done).toMatchObject({ code: 0, stdout: "idle\n" })
})
