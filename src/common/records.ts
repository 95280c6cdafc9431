// Small JSON files that Logbook writes anew when it next needs them.
import { readFileSync } from "node:fs"
import * as v from "valibot"

/** Undefined if the file is missing, unreadable or damaged. */
export function readRecord<Output>(file: string, schema: v.GenericSchema<unknown, Output>): Output | undefined {
  try {
    return v.parse(schema, JSON.parse(readFileSync(file, "utf8")))
  } catch {
    return undefined
  }
}
