import { describe } from "bun:test"
import { useHost } from "../host/helpers.ts"
import { plugin } from "./plugin.ts"
import { stored } from "./stored.ts"

describe.each([1, 2])("release 0.1 on OpenCode %d", (version) => {
  const host = useHost({ version })
  for (const group of [stored, plugin]) describe(group.name, () => group(host))
})
