// The plugin's settings. OpenCode gives it the options of one entry, which may leave `notify` to another.
import { isFields } from "../../common/loose.ts"
import { INHERIT } from "../notify/setting.ts"
import { readOptions, type Settings } from "../options.ts"
import type { Major } from "./paths.ts"

export async function readSettings(given: unknown, major: Major, directory: string): Promise<Settings> {
  if (!isFields(given) || given.notify !== INHERIT) return readOptions(given)
  const [{ isLogbook, readListings }, { configPaths }] = await Promise.all([
    import("./listings.ts"),
    import("./paths.ts"),
  ])
  const entry = readListings(configPaths(major, directory), directory).server.findLast(isLogbook)
  return readOptions({ ...given, notify: entry?.options.notify })
}
