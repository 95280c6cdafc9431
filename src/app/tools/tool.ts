import type { Place } from "../../plan/history/place.ts"

export interface Call {
  sessionID: string
  /** The provider's id for the call. Some providers give every call the same one. */
  callID: string
  /** The model's message that holds the call. */
  place: Place
}

/** A tool as either host offers it. The model sees the strict `schema`; `run` gets the input as it was sent. */
export interface Tool {
  name: string
  description: string
  schema: { type: "object"; properties: Record<string, object>; required?: string[] }
  /** The result for the model. A thrown error's message reaches the model as a failed call. */
  run(input: unknown, call: Call): string | Promise<string>
}
