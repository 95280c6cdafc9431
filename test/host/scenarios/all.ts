// The same scenarios run against both real hosts.
import { describe } from "bun:test"
import { useHost } from "../helpers.ts"
import { autoContinue } from "./auto-continue.ts"
import { cache } from "./cache.ts"
import { conversation } from "./conversation.ts"
import { faults } from "./faults.ts"
import { inputs } from "./inputs.ts"
import { notes } from "./notes.ts"
import { options } from "./options.ts"
import { placement } from "./placement.ts"
import { store } from "./store.ts"
import { tools } from "./tools.ts"

export function scenarios(version) {
  describe(`OpenCode ${version}`, () => {
    const host = useHost({ version })
    for (const group of [tools, inputs, store, notes, placement, conversation, faults, cache])
      describe(group.name, () => group(host))
  })
  describe(`OpenCode ${version}, configured for each project`, () => {
    const host = useHost({ version, plugin: false })
    for (const group of [options, autoContinue]) describe(group.name, () => group(host))
  })
}
