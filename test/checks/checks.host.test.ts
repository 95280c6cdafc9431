// Each group of scenarios lists its plugins in a project of its own, so that one host serves them all.
import { describe } from "bun:test"
import { useHost } from "../host/helpers.ts"
import { commands } from "./scenarios/commands.ts"
import { guards } from "./scenarios/guards.ts"
import { observing } from "./scenarios/observing.ts"
import { running } from "./scenarios/running.ts"

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, plugin: false, moreProtocols: ["anthropic"] })
  for (const group of [observing, guards]) describe(group.name, () => group(host))
  for (const group of version === 2 ? [running, commands] : []) {
    describe.each(["chat", "anthropic"])(`${group.name} on %s`, (protocol) => group(host, protocol))
  }
})
