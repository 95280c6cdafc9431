// Decides when to look at the sessions again. While nothing is written, it reads no database.
import { statSync } from "node:fs"
import { dirname } from "node:path"
import { pollFolder, watchFolder } from "../../common/watch.ts"
import { planFolder, sessionOfFile } from "../../plan/paths.ts"
import { isRunsFile } from "../../proof/runs/project-runs.ts"
import { databaseFiles, isDatabaseName, places, type Where } from "../database/locations.ts"
import { presenceFolder, sessionOfPresenceFile } from "../presence/files.ts"
import type { Survey } from "../survey.ts"
import { type Changes, Surveyor } from "./surveyor.ts"

/** A busy host writes a hundred times a turn, so writes are gathered for this long. */
const GATHER_MS = 30
/** A commit becomes visible a moment after its last write, with no event of its own. So a look is repeated, twice. */
const REPEATS_MS = [120, 1000]
const OUTDATED_CHECK_MS = 1000

/** It returns the steps to take once the databases are closed again. */
type Look = (survey: Survey, changes: Changes) => (() => void)[]

/** Calls `look` at once, and whenever a session may have changed. It keeps the process alive until it is stopped. */
export function follow(where: Where, look: Look, platform = process.platform): () => void {
  const surveyor = new Surveyor(where)
  let stamp = ""
  let stopped = false
  let gathering: NodeJS.Timeout | undefined
  let repeat: NodeJS.Timeout | undefined

  function lookNow([next, ...rest]: readonly number[]): void {
    clearTimeout(repeat)
    if (next) repeat = setTimeout(lookNow, next, rest)
    stamp = databaseStamp(where)
    for (const step of surveyor.survey(look)) if (!stopped) step()
  }

  function lookSoon(): void {
    gathering ??= setTimeout(() => {
      gathering = undefined
      lookNow(REPEATS_MS)
    }, GATHER_MS)
  }

  function watchSessionFiles(folder: string, sessionOf: (name: string) => string[]): () => void {
    return watchFolder(folder, (name) => {
      const [id] = name ? sessionOf(name) : []
      if (id) surveyor.touch(id)
      else if (name && isRunsFile(name)) surveyor.checkRan()
      else if (name) return
      else surveyor.forgetAll()
      lookSoon()
    })
  }

  // macOS sends no event for a write to a file that stays open, as SQLite's log does.
  const watchDatabases = platform === "darwin" ? pollFolder : watchFolder
  const stops = [
    watchSessionFiles(presenceFolder(where.env), sessionOfPresenceFile),
    watchSessionFiles(planFolder(where.env), sessionOfFile),
    ...places(where).map((place) =>
      watchDatabases(dirname(place.file), (name) => {
        const relevant = !name || isDatabaseName(place, name.replace(/-wal$/, ""))
        if (relevant && !gathering && databaseStamp(where) !== stamp) lookSoon()
      }),
    ),
  ]
  const checking = setInterval(() => {
    if (surveyor.touchEditedPlans()) lookSoon()
    if (!surveyor.isOutdated()) return
    surveyor.forgetAll()
    lookSoon()
  }, OUTDATED_CHECK_MS)
  lookNow(REPEATS_MS)

  return () => {
    stopped = true
    clearTimeout(gathering)
    clearTimeout(repeat)
    clearInterval(checking)
    for (const stop of stops) stop()
  }
}

/** Resolves with the first value that `check` gives, or with undefined after `timeoutMs`. It rejects if `check` throws. */
export async function followUntil<Value>(
  where: Where,
  check: (survey: Survey) => Value | undefined,
  timeoutMs?: number,
): Promise<Value | undefined> {
  let stop: (() => void) | undefined
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise((resolve, reject) => {
      stop = follow(where, (survey) => {
        try {
          const value = check(survey)
          if (value !== undefined) resolve(value)
        } catch (error) {
          reject(error)
        }
        return []
      })
      if (timeoutMs !== undefined) timer = setTimeout(() => resolve(undefined), timeoutMs)
    })
  } finally {
    clearTimeout(timer)
    stop?.()
  }
}

/** Changes with what the databases hold, and not with a read, which may create an empty log or set its owner. */
function databaseStamp(where: Where): string {
  const files = databaseFiles(where).flatMap((file) => [file, `${file}-wal`])
  return files.map(contentStamp).join()
}

function contentStamp(file: string): string {
  try {
    const { ino, size, mtimeNs } = statSync(file, { bigint: true })
    return size ? `${file}:${ino}:${size}:${mtimeNs}` : ""
  } catch {
    return ""
  }
}
