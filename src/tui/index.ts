// The TUI half. OpenCode 2 calls `setup` and OpenCode 1 calls `tui`.
import { setup } from "./v2/setup.ts"

export default {
  id: "logbook",
  setup,
  // Loaded late, because only there does the TUI half open the files itself.
  tui: async (...args: Parameters<typeof import("./v1/tui.ts").tui>) => (await import("./v1/tui.ts")).tui(...args),
}
