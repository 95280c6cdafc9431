import { afterEach, beforeEach, expect, test } from "bun:test"
import { cpSync, readdirSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { presenceFolder } from "../../src/sessions/presence/files.ts"
import { Presence, readAllPresence } from "../../src/sessions/presence/presence.ts"
import { isAlive, ownIdentity } from "../../src/sessions/presence/process.ts"
import { DAY_MS } from "../../src/sessions/session.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"

let home
let folder
beforeEach(() => {
  home = scratchHome()
  folder = presenceFolder(home.env)
})
afterEach(() => home.remove())

test("the sample file opens, and its process on another machine is neither alive nor dead", () => {
  cpSync(join(ROOT, "test/samples/sessions"), folder, { recursive: true })
  const [record] = readAllPresence(home.env)
  expect(record).toMatchObject({ sessionID: "ses_sample", state: "waiting", pid: 48211 })
  expect(isAlive(record)).toBeUndefined()
})

test("a file is private, stays in its folder for any id, and names a living process", () => {
  new Presence(home.env).record("../up", "working")
  expect(readdirSync(folder)).toEqual(["..%2Fup.json"])
  expect(statSync(join(folder, "..%2Fup.json")).mode & 0o777).toBe(0o600)
  expect(readAllPresence(home.env).map(isAlive)).toEqual([true])
})

test("files that hold no record count as absent", () => {
  const good = { sessionID: "s", state: "idle", pid: 1, updatedAt: new Date().toISOString() }
  const spoiled = ["", "{", "null", { ...good, pid: 0 }, { ...good, state: "asleep" }, { ...good, updatedAt: "soon" }]
  for (const [index, content] of [good, ...spoiled].entries()) write(join(folder, `${index}.json`), content)
  expect(readAllPresence(home.env)).toEqual([good])
})

test("a sweep clears away day-old files, unless their session still runs", () => {
  const presence = new Presence(home.env)
  presence.record("long", "working")
  presence.record("ended", "idle")
  const dead = { ...ownIdentity(), started: "long ago" }
  write(join(folder, "dead.json"), { sessionID: "dead", state: "working", updatedAt: new Date(1), ...dead })
  write(join(folder, "notes.txt"), "not ours")
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1, 1)
  presence.record("fresh", "idle")
  presence.sweep()
  expect(readdirSync(folder).sort()).toEqual(["fresh.json", "long.json", "notes.txt"])
})

test("a sweep keeps for 30 days what needs a person, and what they have hidden of it", () => {
  const presence = new Presence(home.env)
  const states = { asking: "waiting", blocked: "idle", ended: "idle", failed: "error", stopped: "interrupted" }
  for (const [id, state] of Object.entries(states)) presence.record(id, state)
  for (const id of ["blocked", "stopped"]) write(home.planFile(id), [{ id: "T1", summary: "Ship", status: "blocked" }])
  const dead = { ...ownIdentity(), started: "long ago" }
  write(join(folder, "dead.json"), { sessionID: "dead", state: "working", updatedAt: new Date(), ...dead })
  for (const id of ["asking", "ended", "failed"]) write(join(folder, `${id}.hidden`), "")
  function leftAfter(days) {
    const then = new Date(Date.now() - days * DAY_MS)
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), then, then)
    presence.sweep()
    return readdirSync(folder).sort().join(" ")
  }
  expect(leftAfter(3)).toBe("asking.hidden asking.json blocked.json dead.json failed.hidden failed.json")
  expect(leftAfter(31)).toBe("asking.hidden asking.json")
})

test("an unloaded plugin releases its running sessions, but not one that its successor has taken over", () => {
  const [old, successor] = [new Presence(home.env), new Presence(home.env)]
  old.record("left", "working")
  old.record("taken", "working")
  successor.record("taken", "waiting")
  old.close()
  const records = readAllPresence(home.env).map(({ sessionID, state, released }) => `${sessionID} ${state} ${released}`)
  expect(records.sort()).toEqual(["left working true", "taken waiting undefined"])
})
