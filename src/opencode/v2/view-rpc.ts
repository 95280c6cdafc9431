// The RPC methods that only our own TUI half calls. They are apart from the public ones so that they may change.
import * as v from "valibot"
import type { Views } from "../../app/views.ts"

function method<Name extends keyof Views>(_name: Name) {
  return { input: v.object({ sessionID: v.string() }), output: v.custom<Awaited<ReturnType<Views[Name]>>>(Boolean) }
}

export const ViewRpc = {
  id: "logbook-view",
  methods: {
    settings: method("settings"),
    history: method("history"),
    revert: { ...method("revert"), input: v.object({ sessionID: v.string(), revision: v.number() }) },
    research: method("research"),
    notebook: method("notebook"),
  },
  events: {},
} as const
