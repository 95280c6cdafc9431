// The server half. OpenCode 2 calls `setup` and OpenCode 1 calls `server`.
import { server } from "./v1/server.ts"
import { setup } from "./v2/setup.ts"

export default { id: "logbook", setup, server }
