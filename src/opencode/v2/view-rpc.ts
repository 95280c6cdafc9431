// The RPC methods that only our own TUI half calls. They are apart from the public ones so that they may change.
import * as v from "valibot"

const method = {
  input: v.looseObject({ sessionID: v.string() }),
  output: v.unknown(),
  errors: { refused: v.unknown() },
}

/** The definition of these views as RPC methods. The server serves them all, and the TUI names the one that it calls. */
export function viewRpc<Name extends string>(names: readonly Name[]) {
  const methods = Object.fromEntries(names.map((name) => [name, method])) as Record<Name, typeof method>
  return { id: "logbook-view", methods, events: {} } as const
}
