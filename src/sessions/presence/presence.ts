// One small file for each session that ran lately: its state, and the process that vouches for it.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileError } from "../../common/errors.ts"
import { fileName, fingerprint, PRIVATE_FILE, PRIVATE_FOLDER, stateFolder } from "../../common/files.ts"
import { DAY_MS, isRunning, STATES, type State } from "../session.ts"
import { isAlive, ownIdentity, type ProcessIdentity } from "./process.ts"

const OUR_FILE = /\.json(\.\d+\.tmp)?$/

export interface PresenceRecord extends ProcessIdentity {
  sessionID: string
  state: State
  updatedAt: string
  /** The plugin was unloaded in mid-turn, so nobody keeps `state` current. */
  released?: boolean
}

export function presenceFolder(env?: NodeJS.ProcessEnv): string {
  return stateFolder("opencode-logbook", env)
}

/** The writing side, for the server half. */
export class Presence {
  private readonly folder: string
  private readonly running = new Map<string, { record: PresenceRecord; written?: string }>()

  constructor(env?: NodeJS.ProcessEnv) {
    this.folder = presenceFolder(env)
  }

  record(sessionID: string, state: State): void {
    if (this.untouched(sessionID)?.state === state) return
    const record = { sessionID, state, updatedAt: new Date().toISOString(), ...ownIdentity() }
    this.running.delete(sessionID)
    this.write(record)
    if (isRunning(state)) this.running.set(sessionID, { record, written: fingerprint(fileOf(this.folder, sessionID)) })
  }

  remove(sessionID: string): void {
    this.running.delete(sessionID)
    rmSync(fileOf(this.folder, sessionID), { force: true })
  }

  /** Clears away files that are over a day old, unless their session still runs. */
  sweep(): void {
    for (const file of filesIn(this.folder)) {
      const stats = statSync(file, { throwIfNoEntry: false })
      if (!stats?.isFile() || Date.now() - stats.mtimeMs < DAY_MS) continue
      const record = readRecord(file)
      const runs = record && isRunning(record.state) && !record.released && isAlive(record)
      if (!runs) rmSync(file, { force: true })
    }
  }

  /** Unloading may be a shutdown or a reload that the turn outlives. Readers tell which by the process. */
  close(): void {
    const records = [...this.running.keys()].flatMap((sessionID) => this.untouched(sessionID) ?? [])
    this.running.clear()
    for (const record of records) this.write({ ...record, released: true })
  }

  /** What we wrote last, unless the file is gone or the instance that replaces this one has taken it over. */
  private untouched(sessionID: string): PresenceRecord | undefined {
    const last = this.running.get(sessionID)
    return last && last.written === fingerprint(fileOf(this.folder, sessionID)) ? last.record : undefined
  }

  // No fsync: after a power cut the process is gone, and the state with it.
  private write(record: PresenceRecord): void {
    const file = fileOf(this.folder, record.sessionID)
    const temporary = `${file}.${process.pid}.tmp`
    try {
      mkdirSync(this.folder, { recursive: true, mode: PRIVATE_FOLDER })
      writeFileSync(temporary, `${JSON.stringify(record)}\n`, { mode: PRIVATE_FILE })
      renameSync(temporary, file)
    } catch (error) {
      // On a full disk the old state would stay, and be believed.
      for (const stale of [temporary, file]) discard(stale)
      throw fileError(`write ${file}`, error)
    }
  }
}

export function readAllPresence(env?: NodeJS.ProcessEnv): PresenceRecord[] {
  const files = filesIn(presenceFolder(env)).filter((file) => file.endsWith(".json"))
  return files.flatMap((file) => readRecord(file) ?? [])
}

function fileOf(folder: string, sessionID: string): string {
  return join(folder, `${fileName(sessionID)}.json`)
}

// What cannot be read counts as absent: the session's state is then marked as unconfirmed.
function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (OUR_FILE.test(name) ? join(folder, name) : []))
  } catch {
    return []
  }
}

function readRecord(file: string): PresenceRecord | undefined {
  try {
    const record: PresenceRecord = JSON.parse(readFileSync(file, "utf8"))
    const { sessionID, state, pid, updatedAt } = record
    const named = typeof sessionID === "string" && Number.isInteger(pid) && pid > 0
    return named && STATES.includes(state) && Date.parse(updatedAt) > 0 ? record : undefined
  } catch {
    return undefined
  }
}

function discard(file: string): void {
  try {
    rmSync(file)
  } catch {
    // The write's own error is the one to report.
  }
}
