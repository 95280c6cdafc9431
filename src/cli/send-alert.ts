// Sends an alert from the command, to the receivers that the plugin's option `notify` names.

import { readListings, withVariables } from "../app/config/listings.ts"
import { configPaths } from "../app/config/paths.ts"
import type { Alert } from "../app/notify/alert.ts"
import { send } from "../app/notify/deliver.ts"
import { readNotify } from "../app/notify/setting.ts"
import { logWarning } from "../app/warnings.ts"
import type { Session } from "../sessions/session.ts"
import { checkPlugin } from "./doctor/plugin.ts"
import { warn } from "./output.ts"

/** By OpenCode 2's config for `directory`. Without `notify` it does nothing, and a failure is only a warning. */
export async function sendAlert(directory: string, alert: Alert, session?: Session): Promise<void> {
  const paths = configPaths(2, directory)
  const { loaded } = checkPlugin({ major: 2, paths, ...readListings(paths, directory) })
  const setting = loaded && readNotify(withVariables(loaded.options.notify, loaded.source), warn)
  for (const warning of setting ? await send(setting, alert, session) : []) {
    warn(warning)
    logWarning(warning)
  }
}
