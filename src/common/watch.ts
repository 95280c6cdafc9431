import fs from "node:fs"
import { readdir, stat } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { errorCode } from "./errors.ts"

/** Bun drops an event that comes within a millisecond of one like it, such as a save's write after its truncation. */
const REPEAT_MS = 20
const POLL_MS = 500

type Listener = (name?: string) => void

/**
 * Reports the names that change in a folder, which may not exist yet, vanish or be replaced. No name means that
 * anything may have changed, and a name comes once more when the folder is quiet. It creates nothing and does not keep the
 * process alive. It polls only if the system has no watcher left to give.
 */
export function watchFolder(folder: string, changed: Listener): () => void {
  let watchers: (fs.FSWatcher | undefined)[] = []
  let repeat: NodeJS.Timeout | undefined
  let stopPolling: (() => void) | undefined
  const recent = new Set<string | undefined>()

  function report(name?: string): void {
    recent.add(name)
    clearTimeout(repeat)
    repeat = setTimeout(() => {
      for (const each of recent) changed(each)
      recent.clear()
    }, REPEAT_MS).unref()
    changed(name)
  }

  function detach(): void {
    for (const watcher of watchers.splice(0)) watcher?.close()
  }

  function tryWatch(path: string, listener: Listener): fs.FSWatcher | undefined {
    try {
      return fs.watch(path, { persistent: false }, (_, name) => listener(name ?? undefined)).on("error", startPolling)
    } catch (error) {
      // A missing folder needs no polling: the watcher above it sees it come.
      if (errorCode(error) !== "ENOENT" && errorCode(error) !== "ENOTDIR") startPolling()
      return undefined
    }
  }

  function startPolling(): void {
    stopPolling ??= pollFolder(folder, changed)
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
    clearTimeout(repeat)
    stopPolling?.()
    detach()
  }
}

/** The folder, or the highest missing one on the way to it. */
function firstStep(folder: string): string {
  const above = dirname(folder)
  return above === folder || fs.existsSync(above) ? folder : firstStep(above)
}

/** Like `watchFolder`, for changes that the system sends no event for. It compares the folder's files twice a second. */
export function pollFolder(folder: string, changed: Listener): () => void {
  let last: Map<string, string> | undefined
  let timer: NodeJS.Timeout | undefined
  let stopped = false

  async function poll(): Promise<void> {
    const [before, now] = [last, await versionsIn(folder)]
    if (stopped) return
    last = now
    timer = setTimeout(poll, POLL_MS).unref()
    // The first reading has nothing to compare with, and may already hold a change.
    if (!before) return changed()
    for (const name of new Set([...before.keys(), ...now.keys()])) if (before.get(name) !== now.get(name)) changed(name)
  }

  void poll()
  return () => {
    stopped = true
    clearTimeout(timer)
  }
}

async function versionsIn(folder: string): Promise<Map<string, string>> {
  const versions = new Map<string, string>()
  for (const name of await readdir(folder).catch(() => [])) {
    const stats = await stat(join(folder, name), { bigint: true }).catch(() => undefined)
    if (stats) versions.set(name, `${stats.ino}:${stats.size}:${stats.mtimeNs}`)
  }
  return versions
}
