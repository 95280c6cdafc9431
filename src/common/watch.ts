import { existsSync, type FSWatcher, watch } from "node:fs"
import { basename, dirname } from "node:path"

/** Bun drops an event that comes within a millisecond of one like it, such as a save's write after its truncation. */
const ECHO_MS = 20

/**
 * Reports the names that change in a folder, which may not exist yet, vanish or be replaced. No name means that
 * anything may have changed, and a name comes once more when the folder is quiet. It never polls, creates nothing and
 * does not keep the process alive.
 */
export function watchFolder(folder: string, changed: (name?: string) => void): () => void {
  let watchers: (FSWatcher | undefined)[] = []
  let echo: NodeJS.Timeout | undefined
  const recent = new Set<string | undefined>()

  function report(name?: string): void {
    recent.add(name)
    clearTimeout(echo)
    echo = setTimeout(() => {
      for (const each of recent) changed(each)
      recent.clear()
    }, ECHO_MS).unref()
    changed(name)
  }

  function detach(): void {
    for (const watcher of watchers.splice(0)) watcher?.close()
  }

  // A folder's own watcher misses its creation and, on some systems, its removal; the nearest one above sees both.
  function attach(): void {
    detach()
    const step = firstStep(folder)
    const names = [basename(step), basename(dirname(step))]
    const above = tryWatch(dirname(step), (name) => {
      if (name && !names.includes(name)) return
      attach()
      changed()
    })
    watchers = [above, tryWatch(folder, report)]
    if (step !== firstStep(folder)) attach() // The path grew or shrank before the watcher stood.
  }

  attach()
  return () => {
    clearTimeout(echo)
    detach()
  }
}

/** The folder, or the highest missing one on the way to it. */
function firstStep(folder: string): string {
  const above = dirname(folder)
  return above === folder || existsSync(above) ? folder : firstStep(above)
}

function tryWatch(folder: string, changed: (name?: string) => void): FSWatcher | undefined {
  try {
    return watch(folder, { persistent: false }, (_, name) => changed(name ?? undefined)).on("error", () => changed())
  } catch {
    return undefined // Not there, or unreadable: the next change above brings another try.
  }
}
