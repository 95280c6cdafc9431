// Tells the files that a check wrote itself from those that someone edited while it ran. Nothing records who wrote a
// file, so in doubt it counts as an edit: that costs one more run, and the other mistake would be false proof.
import { posix } from "node:path"
import { writtenFiles } from "../command/files.ts"
import type { Run } from "./run.ts"

const LOG = /\.log$/
const BY_PRODUCT =
  /\.(?:out|pyc|lcov|prof|profraw|tsbuildinfo)$|(?:^|\/)(?:__pycache__|\.\w+_cache|\.nyc_output|htmlcov|coverage\/(?:lcov-report|tmp))\/|(?:^|\/)(?:\.coverage|\.eslintcache|lcov\.info|(?:coverage|junit|clover)[^/]*\.(?:xml|json))$/
const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kts?|scala|swift|php|cs|c|h|cc|[ch]pp|exs?|lua|dart|zig|sh|sql|s?css)$/

interface Circumstances extends Pick<Run, "command" | "folder"> {
  /** Of the changed files, those that git tracks. */
  tracked: ReadonlySet<string>
  /** The command's run before this one. */
  previous?: Pick<Run, "changed">
}

/** `paths` changed while the command ran. */
export function ownOutput(paths: readonly string[], { command, folder, tracked, previous }: Circumstances): string[] {
  const named = new Set(writtenFiles(command).map((path) => posix.join(folder, path)))
  const changedBefore = new Set(previous?.changed)
  return paths.filter((path) => {
    if (LOG.test(path) || (named.has(path) && !SOURCE.test(path))) return true
    return !tracked.has(path) && (BY_PRODUCT.test(path) || (changedBefore.has(path) && !SOURCE.test(path)))
  })
}
