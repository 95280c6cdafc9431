// The scenarios that depend on what a request looks like, on each protocol but chat, which all the others use.
import { beforeAll, describe, expect, test } from "bun:test"
import { PROTOCOL_NAMES } from "../../harness/protocols/index.ts"
import { useHost } from "../helpers.ts"
import { cache } from "./cache.ts"
import { notes } from "./notes.ts"
import { placement } from "./placement.ts"

const PROTOCOLS = PROTOCOL_NAMES.filter((name) => name !== "chat")

export function providers(version) {
  const host = useHost({ version, moreProtocols: PROTOCOLS })
  const speakers = Object.fromEntries(PROTOCOLS.map((name) => [name, { version }]))
  beforeAll(() => {
    for (const name of PROTOCOLS) Object.assign(speakers[name], host.speaking(name))
  })

  describe.each(PROTOCOLS)(`OpenCode ${version} on %s`, (protocol) => {
    for (const group of [placement, notes]) describe(group.name, () => group(speakers[protocol]))
  })
  describe(`OpenCode ${version}'s cache`, () => cache(host, speakers))

  test.each(PROTOCOLS)(
    `OpenCode ${version} had no round refused on %s, and each had one system message`,
    (protocol) => {
      const rounds = speakers[protocol].model.requests.filter(({ kind }) => kind === "round")
      expect(rounds.length).toBeGreaterThan(0)
      expect(rounds.flatMap(({ refusal }) => refusal ?? [])).toEqual([])
      const systemMessages = rounds.map(({ messages }) => messages.filter(({ role }) => role === "system").length)
      expect([...new Set(systemMessages)]).toEqual([1])
    },
  )
}
