import { existsSync, type FSWatcher, statSync, watch } from "node:fs"
import { basename, dirname } from "node:path"

/**
 * Reports the names that change in a folder, which may not exist yet, vanish or be replaced. No name means that
 * anything may have changed. It never polls, creates nothing and does not keep the process alive.
 */
export function watchFolder(folder: string, changed: (name?: string) => void): () => void {
  let own: FSWatcher | undefined
  let identity: string | undefined
  let above: FSWatcher | undefined
  let abovePath: string | undefined

  // A folder's own watcher misses its creation and, on some systems, its removal; the one above sees both.
  function attach(): boolean {
    let step = folder
    while (dirname(step) !== step && !existsSync(dirname(step))) step = dirname(step)
    if (abovePath !== dirname(step)) {
      above?.close()
      abovePath = dirname(step)
      const names = [basename(step), basename(abovePath)]
      above = tryWatch(abovePath, (name) => (!name || names.includes(name)) && attach() && changed())
      return attach()
    }
    const current = identityOf(folder)
    if (current === identity) return false
    own?.close()
    identity = current
    own = current ? tryWatch(folder, changed) : undefined
    return true
  }

  attach()
  return () => {
    own?.close()
    above?.close()
  }
}

function identityOf(folder: string): string | undefined {
  try {
    const { ino, birthtimeMs } = statSync(folder)
    return `${ino}:${birthtimeMs}`
  } catch {
    return undefined
  }
}

function tryWatch(folder: string, changed: (name?: string) => unknown): FSWatcher | undefined {
  try {
    return watch(folder, { persistent: false }, (_, name) => changed(name ?? undefined)).on("error", () => changed())
  } catch {
    return undefined // Gone again, or unreadable: the next change above brings another try.
  }
}
