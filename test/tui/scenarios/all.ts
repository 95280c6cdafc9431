// The same scenarios run in both real TUIs.
import { describe } from "bun:test"
import { useHost } from "../../host/helpers.ts"
import { useTUI } from "../use-tui.ts"
import { cursor } from "./cursor.ts"
import { options } from "./options.ts"
import { panel } from "./panel.ts"
import { sidebar } from "./sidebar.ts"

export function scenarios(version) {
  describe(`OpenCode ${version}'s TUI`, () => {
    const host = useHost({ version })
    const tui = useTUI(host)
    for (const group of [panel, sidebar, cursor, options]) describe(group.name, () => group(host, tui))
  })
}
