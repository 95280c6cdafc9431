// Decides when to look at the sessions again. While nothing runs and nothing is written, it does nothing.
import { statSync } from "node:fs"
import { dirname } from "node:path"
import { watchFolder } from "../../common/watch.ts"
import { planFolder, sessionOfFile } from "../../plan/store/plan-file.ts"
import { databaseFiles, isDatabaseName, places, type Where } from "../database/places.ts"
import type { Query } from "../list.ts"
import { presenceFolder } from "../presence/presence.ts"
import { isAlive } from "../presence/process.ts"
import { isRunning } from "../session.ts"
import { SILENCE_MS } from "../status.ts"
import { type Survey, withSurvey } from "../survey.ts"
import { type SessionEvent, Tracker } from "./tracker.ts"

/** A busy host writes a hundred times a turn. */
const GATHER_MS = 30
/** A commit shows only after its last write, with no event of its own, so each look at a write is followed by more. */
const ECHOES_MS = [120, 1000]
const PULSE_MS = 1000
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/** Calls `listener` with a snapshot at once, then with each change. Returns the function that stops it. */
export function watch(listener: (event: SessionEvent) => void, query: Query = {}): () => void {
  const tracker = new Tracker(query)
  return follow(query, (survey, touched) => {
    const events = tracker.look(survey, touched === "all" ? [...tracker.known()] : touched)
    return events.map((event) => () => listener(event))
  })
}

/** What is to be done after a look, once the databases are closed again. */
type Look = (survey: Survey, touched: Set<string> | "all") => (() => void)[]

/** Calls `look` at once, and whenever a session may have changed. It keeps the process alive until it is stopped. */
export function follow(where: Where, look: Look): () => void {
  let touched: Set<string> | "all" = new Set()
  let stamp = ""
  let stopped = false
  let soon: NodeJS.Timeout | undefined
  let later: NodeJS.Timeout | undefined

  function refresh(echoes: readonly number[]): void {
    clearTimeout(later)
    stamp = stampOf(where)
    const steps = withSurvey(where, (survey) => {
      const [echo, ...rest] = echoes
      if (echo) later = setTimeout(refresh, echo, rest)
      else pulse(silentChange(survey))
      return look(survey, touched)
    })
    touched = new Set()
    for (const step of steps) if (!stopped) step()
  }

  function pulse(happened: (() => boolean) | undefined): void {
    later = setTimeout(() => (happened?.() ? refresh([]) : pulse(happened)), happened ? PULSE_MS : LONGEST_TIMER_MS)
  }

  function wake(): void {
    soon ??= setTimeout(() => {
      soon = undefined
      refresh(ECHOES_MS)
    }, GATHER_MS)
  }

  function stateFileChanged(name?: string): void {
    const sessions = name ? sessionOfFile(name) : []
    if (name && sessions.length === 0) return
    touched = name && touched !== "all" ? new Set([...touched, ...sessions]) : "all"
    wake()
  }

  const stops = [
    watchFolder(presenceFolder(where.env), stateFileChanged),
    watchFolder(planFolder(where.env), stateFileChanged),
    ...places(where).map((place) =>
      watchFolder(dirname(place.file), (name) => {
        const relevant = !name || isDatabaseName(place, name.replace(/-wal$/, ""))
        if (relevant && !soon && stampOf(where) !== stamp) wake()
      }),
    ),
  ]
  refresh(ECHOES_MS)

  return () => {
    stopped = true
    clearTimeout(soon)
    clearTimeout(later)
    for (const stop of stops) stop()
  }
}

/** A cheap test for the changes that touch no file: a death, a guess that runs out, a lock that is given up. */
function silentChange(survey: Survey): (() => boolean) | undefined {
  if (survey.catalog.mayRecover) return () => true
  const living = [...survey.witnesses.values()].filter(({ state, alive }) => alive && isRunning(state))
  const hosts = [...new Map(living.map((witness) => [witness.pid, witness])).values()]
  const expiries = [...survey.unsettled].flatMap((id) => {
    const stored = survey.stored(id)
    const status = stored && survey.status(stored)
    return status && !status.confirmed && isRunning(status.state) ? stored.turn.writtenAt + SILENCE_MS : []
  })
  if (hosts.length + expiries.length === 0) return undefined
  return () => hosts.some((host) => !isAlive(host)) || expiries.some((time) => time <= Date.now())
}

/** Changes with what the databases hold, and not with a read, which may create an empty WAL or set its owner. */
function stampOf(where: Where): string {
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
