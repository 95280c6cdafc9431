// The scenarios that depend on what a request looks like, on each protocol but chat, which all the others use.
import { describe, expect, test } from "bun:test"
import { PROTOCOL_NAMES } from "../../harness/protocols/index.ts"
import { useHost } from "../helpers.ts"
import { cache } from "./cache.ts"
import { notes } from "./notes.ts"
import { placement } from "./placement.ts"

export function providers(version) {
  describe.each(PROTOCOL_NAMES.filter((name) => name !== "chat"))(`OpenCode ${version} on %s`, (protocol) => {
    const host = useHost({ version, protocol })
    for (const group of [placement, notes, cache]) describe(group.name, () => group(host))

    test("no round was refused, and each had one system message", () => {
      const rounds = host.model.requests.filter(({ kind }) => kind === "round")
      expect(rounds.length).toBeGreaterThan(0)
      expect(rounds.flatMap(({ refusal }) => refusal ?? [])).toEqual([])
      const systemMessages = rounds.map(({ messages }) => messages.filter(({ role }) => role === "system").length)
      expect([...new Set(systemMessages)]).toEqual([1])
    })
  })
}
