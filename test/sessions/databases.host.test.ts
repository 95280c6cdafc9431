// Discovery and watching, on a database that OpenCode 1 made and OpenCode 2 took over, both without the plugin.
import { Database } from "bun:sqlite"
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "bun:test"
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs"
import { dirname, join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { follow } from "../../src/sessions/watch/follow.ts"
import { logbook, startLogbook } from "../harness/cli.ts"
import { scratchHome, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { until } from "../harness/until.ts"
import { v1 } from "../harness/v1.ts"
import { v2 } from "../harness/v2.ts"
import { alter, finished, oldProject, working } from "./scenes.ts"

const origin = scratchHome()
const made = {}
let home
let where

beforeAll(async () => {
  const old = await startHost({ version: 1, plugin: false, home: origin })
  made.copied = await finished(old, "Copied")
  made.failed = await finished(old, "Failed in 1", [{ error: 400 }])
  await old.stop()
  alter(origin.database, ["VACUUM INTO ?", [join(origin.root, "v1.db")]])

  const host = await startHost({ plugin: false, home: origin })
  made.idle = await finished(host, "Made in 2")
  made.open = (await working(host, "Left open")).id
  await until(() => adapter.describe(made.copied, { env: origin.env }).source === "v2")
  await host.stop()
  alter(origin.database, ["VACUUM INTO ?", [join(origin.root, "both.db")]])
})
afterAll(() => origin.remove())
beforeEach(() => {
  home = scratchHome()
  where = { env: home.env, cwd: home.root }
})
afterEach(() => home.remove())

function install(name = "both.db", file = home.database) {
  mkdirSync(dirname(file), { recursive: true })
  copyFileSync(join(origin.root, name), `${file}.new`)
  alter(`${file}.new`, "PRAGMA journal_mode = WAL")
  renameSync(`${file}.new`, file)
}

const titles = (query = {}) => adapter.list({ ...where, ...query }).sessions.map(({ title }) => title)
const retitle = (id, title) => ["UPDATE session_v2 SET title = ? WHERE id = ?", [title, id]]

describe("discovery", () => {
  test("one file with both layouts lists each session once, and the newer copy wins", () => {
    install()
    expect(titles()).toEqual(["Failed in 1", "Left open", "Made in 2", "Copied"])
    expect(adapter.describe(made.copied, where)).toMatchObject({ source: "v2", state: "idle", messages: 2 })
    alter(home.database, [
      "UPDATE session SET title = 'Went on', time_updated = ? WHERE id = ?",
      [Date.now(), made.copied],
    ])
    expect(adapter.describe(made.copied, where)).toMatchObject({ source: "v1", title: "Went on" })
    expect(titles({ search: "copied" })).toEqual([])
  })

  test("a session that only one version has is resumed with that version, or not at all", () => {
    install()
    const env = { ...home.env, PATH: home.root }
    symlinkSync(v1.binary, join(home.root, "opencode"))
    expect(adapter.resume(made.copied, { env }).command).toEqual(["opencode", "--session", made.copied])
    expect(() => adapter.resume(made.idle, { env })).toThrow("Only OpenCode 2 has")
    symlinkSync(v2.binary, join(home.root, "opencode2"))
    expect(adapter.resume(made.idle, { env }).command[0]).toBe("opencode2")
    expect(() => adapter.resume("ses_unknown", { env })).toThrow("has no session")
  })

  test("a short listing is the start of the whole one", () => {
    install()
    for (const limit of [1, 2, 3]) expect(titles({ limit })).toEqual(titles({ limit: 0 }).slice(0, limit))
  })

  test("an open turn that nobody confirms is a guess, and wait does not return on it", async () => {
    install()
    expect(adapter.describe(made.open, where)).toMatchObject({ state: "working", confirmed: false })
    const earlier = (column) => `${column} = ${column} - 11 * 60 * 1000`
    alter(
      home.database,
      `UPDATE session_v2 SET ${["time_updated", "time_busy", "time_suspended"].map(earlier)}`,
      `UPDATE session_message SET ${earlier("time_updated")}`,
    )
    expect(await logbook(["wait", made.open, "--timeout", "0.1"], where)).toMatchObject({
      code: 124,
      stdout: "interrupted?\n",
    })
    expect((await logbook([], where)).stdout).toContain("interrupted?")
  })

  test("OPENCODE_DB and other channels' databases are found", () => {
    install("v1.db", join(dirname(home.database), "opencode-beta.db"))
    install("both.db", join(dirname(home.database), "mine 100%?.db"))
    expect(titles()).toEqual(["Failed in 1", "Copied"])
    expect(titles({ env: { ...home.env, OPENCODE_DB: "mine 100%?.db" } })).toHaveLength(4)
  })

  test.each(["node", process.execPath])("looking changes no file, on %s", async (runtime) => {
    install()
    const before = readFileSync(home.database)
    const { stdout, stderr } = await logbook(["--json"], { ...where, runtime })
    expect([JSON.parse(stdout), stderr]).toEqual([adapter.list(where).sessions, ""])
    expect(readFileSync(home.database).equals(before)).toBe(true)
    expect(readdirSync(dirname(home.database))).toEqual(["opencode.db"])
  })

  test("no database is an empty list with a hint", async () => {
    const { code, stdout, stderr } = await logbook(["--json"], where)
    expect([code, stdout]).toEqual([0, "[]\n"])
    expect(stderr).toContain(`there is no database at ${home.database}`)
  })
})

describe("the old per-project layout", () => {
  const session = (id, time) => ["INSERT INTO sessions VALUES (?, ?, 2, ?, ?)", [id, id, time, time]]
  const message = (id, role, finished) => [
    "INSERT INTO messages VALUES (hex(randomblob(8)), ?, ?, '[]', ?)",
    [id, role, finished],
  ]

  test("times are seconds or ms, in the current directory and each project", () => {
    oldProject(home.root, session("seconds", 1_700_000_000))
    oldProject(join(home.root, "it's old"), session("ms", 1_700_000_001_000))
    expect(adapter.list({ ...where, projects: ["it's old"] }).sessions).toMatchObject([
      { id: "ms", source: "legacy", directory: join(home.root, "it's old"), updatedAt: "2023-11-14T22:13:21.000Z" },
      { id: "seconds", directory: home.root, messages: 2, cost: 0, createdAt: "2023-11-14T22:13:20.000Z" },
    ])
    expect(() => adapter.resume("seconds", where)).toThrow("old Go OpenCode")
  })

  test("it works until an assistant message has finished after the latest prompt", () => {
    const file = oldProject(home.root, session("s", 1_700_000_000))
    const after = (...statements) => oldProject(home.root, ...statements) && adapter.describe("s", where).state
    expect(after()).toBe("idle")
    expect(after(message("s", "user", null), message("s", "assistant", null))).toBe("working")
    expect(after(message("s", "assistant", 1_700_000_005))).toBe("idle")
    expect(after(message("s", "user", 1_700_000_006))).toBe("working")
    utimesSync(file, 1_700_000_000, 1_700_000_000)
    expect(adapter.describe("s", where)).toMatchObject({ state: "interrupted", confirmed: false })
  })
})

describe("a database that cannot be read", () => {
  const faults = {
    "is not a database": [() => write(home.database, "Not SQLite at all. ".repeat(50)), "damaged"],
    "is cut short": [
      () => write(home.database, readFileSync(join(origin.root, "both.db")).subarray(0, 9000)),
      "damaged",
    ],
    "has other tables": [() => alter(home.database, "CREATE TABLE session_v9 (id)"), "unknown schema"],
    "has other columns": [() => alter(home.database, "CREATE TABLE session_v2 (id)"), "unknown schema"],
    "is a folder": [() => mkdirSync(home.database, { recursive: true }), "not a file"],
  }

  test.each(Object.keys(faults))("is named when it %s, and the others are listed", async (fault) => {
    const [spoil, cause] = faults[fault]
    spoil()
    install("v1.db", join(dirname(home.database), "opencode-beta.db"))
    const { code, stdout, stderr } = await logbook(["--json"], where)
    expect([code, JSON.parse(stdout).length]).toEqual([74, 2])
    expect(stderr).toContain(`Cannot read ${home.database}`)
    expect(stderr).toContain(cause)
    expect(() => adapter.describe(made.idle, where)).toThrow(cause)
  })

  test("half an emoji in an error or a title is listed, on Node too", async () => {
    install()
    const halfEmoji = String.raw`UPDATE message SET data = replace(data, 'Scripted failure', 'Cut \ud83d')`
    const newer = "UPDATE session SET time_updated = time_updated + 1e6, title = title || CAST(x'eda0bd' AS TEXT)"
    alter(home.database, halfEmoji, newer)
    const { code, stdout } = await logbook(["--json"], { ...where, runtime: "node" })
    expect(code).toBe(0)
    expect(JSON.parse(stdout)).toHaveLength(4)
    expect(JSON.parse(stdout).find(({ id }) => id === made.failed)).toMatchObject({
      title: expect.stringMatching(/^Failed in 1\ufffd+$/),
      attention: { text: expect.stringMatching(/^Cut \ufffd+$/) },
    })
  })

  test("one damaged message spoils nothing else", () => {
    install()
    alter(home.database, "UPDATE session_message SET data = '{'", "UPDATE message SET data = '{'")
    expect(adapter.list(where)).toMatchObject({ sessions: { length: 4 }, unreadable: [] })
  })
})

describe.each(["node", process.execPath])("watching on %s", (runtime) => {
  let watcher
  afterEach(() => watcher.stop())

  async function startWatching(...flags) {
    watcher = startLogbook(["--watch", "--json", ...flags], { ...where, runtime })
    return (await until(() => watcher.events()[0])).sessions
  }

  const hears = (type, wanted) =>
    until(
      () => watcher.events().some((event) => event.type === type && JSON.stringify(event).includes(wanted)),
      () => `${type} ${wanted} in ${JSON.stringify(watcher.output)}`,
    )

  test("survives a database that appears late, is checkpointed and is replaced", async () => {
    expect(await startWatching()).toEqual([])
    install()
    await hears("added", "Made in 2")

    const writer = new Database(home.database)
    writer.run(...retitle(made.idle, "In the WAL"))
    await hears("changed", "In the WAL")
    writer.run("PRAGMA wal_checkpoint(TRUNCATE)")
    writer.run(...retitle(made.idle, "After a checkpoint"))
    await hears("changed", "After a checkpoint")
    writer.close()

    write(home.planFile(made.idle), [{ id: "T1", status: "in_progress", summary: "By hand" }])
    await hears("changed", '"plan":{"done":0,"total":1,"current":"By hand","open":1,"blocked":0}')

    rmSync(dirname(home.database), { recursive: true })
    await hears("removed", made.idle)
    install("v1.db")
    await hears("added", '"source":"v1"')
  })

  test("a locked database is named, its sessions are not removed, and it is read again", async () => {
    install()
    await startWatching()
    const holder = new Database(home.database)
    holder.run("PRAGMA busy_timeout = 20000; PRAGMA locking_mode = EXCLUSIVE")
    holder.run(...retitle(made.idle, "Behind the lock"))
    await hears("unreadable", "another process keeps it locked")
    holder.close()
    await hears("readable", home.database)
    await hears("changed", "Behind the lock")
    expect(watcher.events().map(({ type }) => type)).toEqual(["snapshot", "unreadable", "changed", "readable"])
  })
})

test("the limit cuts only the snapshot, and a filter adds and removes", async () => {
  install()
  alter(home.database, retitle(made.failed, "Wanted first"), retitle(made.idle, "Wanted second"))
  const events = []
  const stop = adapter.watch((event) => events.push(event), { ...where, limit: 1, search: "wanted" })
  alter(home.database, retitle(made.copied, "Wanted too"))
  await until(() => events.length > 1)
  alter(home.database, retitle(made.copied, "Gone"))
  await until(() => events.length > 2)
  stop()
  expect(events).toMatchObject([
    { type: "snapshot", sessions: [{ id: made.failed }] },
    { type: "added", session: { id: made.copied } },
    { type: "removed", id: made.copied },
  ])
})

test("a watcher's own reads never wake it", async () => {
  install()
  const writer = new Database(home.database)
  writer.run(...retitle(made.idle, "Open"))
  let looks = 0
  const stop = follow(where, () => ++looks && [])
  // The first look has two repeats. Had any of the three woken it, the repeats would have begun again.
  await until(() => looks >= 3)
  await logbook([], where)
  stop()
  writer.close()
  expect(looks).toBe(3)
})
