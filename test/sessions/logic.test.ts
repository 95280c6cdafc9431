import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { match } from "../../src/sessions/index.ts"
import { Activity } from "../../src/sessions/presence/activity.ts"
import { SILENCE_MS, stateOf } from "../../src/sessions/state.ts"

describe("match", () => {
  test.each([
    "opencode",
    "opencode2 --session ses_1",
    "/usr/local/bin/opencode run hello",
    "./opencode",
    "C:\\tools\\opencode.exe",
    "npx opencode",
    "npx -y opencode-ai@latest",
    "npx -p @opencode/cli opencode",
    "bunx @opencode/cli@2.2.5",
    "pnpm dlx opencode-ai",
    "npm exec -- opencode",
    "node /usr/lib/node_modules/opencode-ai/bin/opencode",
    "env -u TERM DEBUG=1 opencode",
    "sudo -u dev nice -n 5 opencode",
  ])("knows %s", (line) => expect(match(line.split(" "))).toBe(true))

  test.each([
    "",
    "vim opencode.json",
    "vim opencode",
    "cd opencode",
    "opencode-logbook",
    "/src/opencode/build.sh",
    "npm install -g opencode-ai",
    "npx prettier opencode",
    "sudo -u opencode ls",
    "env",
  ])("does not take %p for it", (line) => expect(match(line.split(" "))).toBe(false))
})

describe("a state", () => {
  const NOW = 1e12
  const presence = (state, alive, more) => ({ state, alive, updatedAt: new Date(NOW - 1000).toISOString(), ...more })
  const open = { state: "working", promptedAt: NOW - 2000, writtenAt: NOW - 500 }
  const newer = { ...open, promptedAt: NOW - 500 }
  const silent = { ...open, writtenAt: NOW - SILENCE_MS }
  const released = { released: true }

  test.each([
    ["a long tool call of a living host", silent, presence("working", true), "working"],
    ["a dead host whose turn had closed", { ...open, state: "idle" }, presence("working", false), "idle"],
    ["a prompt after the last outcome", newer, presence("error"), "working?"],
    ["a host without the plugin after a crash", newer, presence("working", false), "working?"],
    ["a reloaded plugin", open, presence("waiting", true, released), "working?"],
    ["a host that shut down in mid-turn", open, presence("working", false, released), "interrupted"],
    ["a host in a container", open, presence("waiting", undefined), "waiting?"],
    ["a silent host in a container", silent, presence("working", undefined), "interrupted?"],
  ])("with %s", (_, turn, recorded, expected) => {
    const { state, confirmed } = stateOf({ turn, source: "v2" }, recorded, NOW)
    expect(confirmed ? state : `${state}?`).toBe(expected)
  })
})

test("a running session waits exactly while one of its requests is open, and no change is told twice", () => {
  const signal = fc.record({
    type: fc.constantFrom("started", "question", "answered", "tool"),
    requestID: fc.constantFrom("a", "b"),
    name: fc.constantFrom("read", "shell"),
  })
  const holds = (signals) => {
    const changes = []
    const activity = new Activity((change) => changes.push(change))
    const open = new Set()
    for (const each of [{ type: "started" }, ...signals]) {
      activity.take({ sessionID: "s", form: { id: each.requestID, fields: [] }, ...each })
      if (each.type === "question") open.add(each.requestID)
      if (each.type === "answered") open.delete(each.requestID)
      expect(changes.at(-1).state).toBe(open.size > 0 ? "waiting" : "working")
      expect(changes.at(-1)).not.toEqual(changes.at(-2))
    }
  }
  fc.assert(fc.property(fc.array(signal), holds), { seed: 5 })
})
