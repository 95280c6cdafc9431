// The package ships TypeScript. Bun runs it as it is; Node will not under node_modules, so there jiti compiles it.
import { accessSync, constants } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))

/** Imports a source file, given by its path in the package. */
export async function load(path) {
  if (process.versions.bun) return import(join(root, path))
  const { createJiti } = await import("jiti")
  return createJiti(import.meta.url, { fsCache: cacheFolder() }).import(join(root, path))
}

// Not jiti's own fallback, the temporary folder: other users could plant code there.
function cacheFolder() {
  try {
    accessSync(root, constants.W_OK)
    return join(root, "node_modules", ".cache", "jiti")
  } catch {
    return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode-logbook")
  }
}
