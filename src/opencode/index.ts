// The server half. OpenCode 2 calls `setup` and OpenCode 1 calls `server`.
import type { server } from "./v1/server.ts"
import { setup } from "./v2/setup.ts"

export default {
  id: "logbook",
  setup,
  // Loaded on demand, so that OpenCode 2 starts without it.
  server: async (...args: Parameters<typeof server>) => (await import("./v1/server.ts")).server(...args),
}
