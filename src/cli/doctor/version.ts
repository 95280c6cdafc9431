// The plugin and the command are installed separately. Are they the same version?

import { homedir } from "node:os"
import { isAbsolute, join } from "node:path"
import { packageFolder } from "../../app/config/listings.ts"
import { manifestAt, PACKAGE } from "../../app/config/package.ts"
import type { Major } from "../../app/config/paths.ts"
import { digestOf } from "../../common/digest.ts"
import { namesIn } from "../../common/files.ts"
import { VERSION } from "../../common/version.ts"
import { type Finding, findingsOf } from "./finding.ts"

/** Finds nothing until OpenCode has installed the plugin. */
export function checkVersion(spec: string, major: Major): Finding[] {
  const { ok, warning } = findingsOf("version")
  const cached = isAbsolute(spec) ? undefined : cacheFolder(spec, major)
  const folder = cached ? join(cached, "node_modules", PACKAGE) : spec
  const plugin = isAbsolute(folder) ? manifestAt(packageFolder(folder)).version : undefined
  if (!plugin) return []
  if (plugin === VERSION) return [ok(`The plugin and the command are both version ${VERSION}.`)]
  return [
    warning(
      `The plugin is version ${plugin}, and this command is ${VERSION}. They write the same files, and version 0.1 drops the fields that it does not know, such as a task's check.`,
      `Run \`logbook install\`, which makes the plugin version ${VERSION} too.`,
    ),
  ]
}

/** Where OpenCode installs a package, a tarball or a git URL. OpenCode 2 adds a numbered folder at each update. */
function cacheFolder(spec: string, major: Major): string | undefined {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode")
  const written = spec === PACKAGE ? `${spec}@latest` : spec
  const name = process.platform === "win32" ? written.replace(/[<>:"|?*]/g, "_") : written
  if (major === 1) return join(cache, "packages", name)

  const hash = digestOf(spec, 12)
  const ofGitURL = namesIn(join(cache, "npm")).find((each) => each.startsWith("git-") && each.endsWith(hash))
  const installs = join(cache, "npm", ofGitURL ?? name)
  const numbers = namesIn(installs).map(Number).filter(Number.isInteger)
  return numbers.length > 0 ? join(installs, String(Math.max(...numbers))) : undefined
}
