export interface Call {
  sessionID: string
  callID: string
}

/** A tool as either host offers it. The model sees the strict `schema`; `run` gets the input as it was sent. */
export interface Tool {
  name: string
  description: string
  schema: { type: "object"; properties: Record<string, object>; required?: string[] }
  /** The result for the model. A thrown error's message reaches the model as a failed call. */
  run(input: unknown, call: Call): string | Promise<string>
}
