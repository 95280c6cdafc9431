// `opencode-logbook/sessions`: OpenCode's sessions, for session managers. Nothing here writes, or starts a host.

export type { Where } from "./database/locations.ts"
export { describe, type Listing, list, type Query } from "./list.ts"
export { discover, match } from "./program.ts"
export { type Resume, resume } from "./resume.ts"
export type { Attention, Session, Source, State, Unreadable } from "./session.ts"
export { type SessionEvent, watch } from "./watch/watch.ts"

export const name = "opencode"
export const binary = "opencode"
export const launcher = { id: "opencode", label: "OpenCode", command: ["opencode"], description: "Coding Agent" }
