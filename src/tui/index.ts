// The TUI half. OpenCode 2 calls `setup` and OpenCode 1 calls `tui`.
import { setup } from "./v2/setup.ts"

export default {
  id: "logbook",
  setup,
  // Loaded on demand: it brings in the whole app, which only OpenCode 1 runs inside its TUI.
  tui: async (...args: Parameters<typeof import("./v1/tui.ts").tui>) => (await import("./v1/tui.ts")).tui(...args),
}
