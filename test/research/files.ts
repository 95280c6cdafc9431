import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join } from "node:path"

/** Each file below a folder with its mode and a hash of its bytes, apart from git's and the journals. */
export function filesIn(directory, prefix = "") {
  const names = readdirSync(directory).filter((name) => name !== ".git" && name !== ".opencode")
  const entries = names.flatMap((name) => {
    const path = join(directory, name)
    const stats = lstatSync(path)
    if (stats.isDirectory()) return Object.entries(filesIn(path, `${prefix}${name}/`))
    const content = stats.isSymbolicLink() ? readlinkSync(path) : Bun.hash(readFileSync(path))
    return [[prefix + name, `${stats.mode.toString(8)} ${content}`]]
  })
  return Object.fromEntries(entries)
}
