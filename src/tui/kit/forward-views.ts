import type { Views } from "../../app/views.ts"

/** Views that hand each call to `call`, so that neither host's wiring has to list them. */
export function forwardViews(call: (name: keyof Views, input: { sessionID: string }) => Promise<unknown>): Views {
  const get = (_: Views, name: keyof Views) => (input: { sessionID: string }) => call(name, input)
  return new Proxy({} as Views, { get })
}
