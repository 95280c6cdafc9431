// The same scenarios run in both real TUIs.
import { describe } from "bun:test"
import { useHost } from "../../host/helpers.ts"
import { useTUI } from "../use-tui.ts"
import { connection } from "./connection.ts"
import { cursor } from "./cursor.ts"
import { gmux } from "./gmux.ts"
import { options } from "./options.ts"
import { panel } from "./panel.ts"
import { sidebar } from "./sidebar.ts"

export function scenarios(version) {
  describe(`OpenCode ${version}'s TUI`, () => {
    const host = useHost({ version })
    for (const group of version === 2 ? [gmux, connection] : [gmux]) describe(group.name, () => group(host))
    describe("in one terminal", () => {
      const tui = useTUI(host)
      for (const group of [panel, sidebar, cursor]) describe(group.name, () => group(host, tui))
    })
    describe("options", () => options(host))
  })
}
