// The plugin keeps a presence file for each session that ran lately. It holds what OpenCode's database does not: the
// session's state, what it asks, and the process that runs it, so that a reader can tell a crash.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { unescape as decodeName } from "node:querystring"
import { fileError } from "../../common/errors.ts"
import { fileName, fingerprint, PRIVATE_FILE, PRIVATE_FOLDER, stateFolder } from "../../common/files.ts"
import { isFields } from "../../common/loose.ts"
import type { OpenRequest } from "../attention/request.ts"
import { readListedPlan } from "../plan-facts.ts"
import { DAY_MS, isRunning, STATES, type State } from "../session.ts"
import { isAlive, ownIdentity, type ProcessIdentity } from "./process.ts"

const OUR_FILE = /\.(json|hidden|json\.\d+\.tmp)$/
/** A crash, an error or a blocked task that nobody has seen to for this long is taken as abandoned. */
const ATTENTION_KEPT_MS = 30 * DAY_MS

export interface Trouble {
  text: string
  since: string
}

/** What the plugin has seen that may call for a person. */
export interface Reasons {
  requests?: OpenRequest[]
  retry?: Trouble
  loop?: Trouble
  /** The provider's message, after a failed turn. */
  error?: string
}

export interface PresenceRecord extends ProcessIdentity, Reasons {
  sessionID: string
  state: State
  /** When the state began. */
  updatedAt: string
  /** The plugin was unloaded in mid-turn, so nobody keeps `state` current. */
  released?: boolean
}

export function presenceFolder(env?: NodeJS.ProcessEnv): string {
  return stateFolder("opencode-logbook", env)
}

export function presenceFiles(sessionID: string, env?: NodeJS.ProcessEnv): Record<"presence" | "hidden", string> {
  const stem = join(presenceFolder(env), fileName(sessionID))
  return { presence: `${stem}.json`, hidden: `${stem}.hidden` }
}

/** The session that a file in the presence folder belongs to, if any. */
export function sessionOfPresenceFile(name: string): string[] {
  const stem = /^(.+)\.(?:json|hidden)$/.exec(name)?.[1]
  return stem ? [decodeName(stem)] : []
}

/** Writes the presence files of one instance of the plugin. */
export class Presence {
  /** What was last written for each running session, and the file's fingerprint after that. */
  private readonly running = new Map<string, { record: PresenceRecord; written?: string }>()

  constructor(private readonly env?: NodeJS.ProcessEnv) {}

  record(sessionID: string, state: State, reasons: Reasons = {}): void {
    const last = this.stillOurs(sessionID)
    const updatedAt = last?.state === state ? last.updatedAt : new Date().toISOString()
    const record = { sessionID, state, updatedAt, ...ownIdentity(), ...reasons }
    if (JSON.stringify(record) === JSON.stringify(last)) return
    this.running.delete(sessionID)
    this.write(record)
    if (isRunning(state)) this.running.set(sessionID, { record, written: fingerprint(this.fileOf(sessionID)) })
  }

  remove(sessionID: string): void {
    this.running.delete(sessionID)
    for (const file of Object.values(presenceFiles(sessionID, this.env))) rmSync(file, { force: true })
  }

  /** Clears away the files that have served their time. What a person has hidden stays as long as its presence file. */
  sweep(): void {
    for (const file of filesIn(presenceFolder(this.env))) {
      const stats = statSync(file, { throwIfNoEntry: false })
      const age = stats?.isFile() ? Date.now() - stats.mtimeMs : 0
      if (age < DAY_MS) continue
      const record = readRecord(file.replace(/\.hidden$/, ".json"))
      if (!record || age >= this.keptFor(record)) rmSync(file, { force: true })
    }
  }

  /** The plugin is unloaded: by a shutdown, or by a reload that the turns outlive. Readers tell which by the process. */
  close(): void {
    const records = [...this.running.keys()].flatMap((sessionID) => this.stillOurs(sessionID) ?? [])
    this.running.clear()
    for (const record of records) this.write({ ...record, released: true })
  }

  private keptFor(record: PresenceRecord): number {
    const { sessionID, state, released } = record
    if (isRunning(state) && !released) return isAlive(record) ? Number.POSITIVE_INFINITY : ATTENTION_KEPT_MS
    const needsPerson =
      state === "error" || (state === "idle" && readListedPlan(sessionID, this.env).blocked.length > 0)
    return needsPerson ? ATTENTION_KEPT_MS : DAY_MS
  }

  private fileOf(sessionID: string): string {
    return presenceFiles(sessionID, this.env).presence
  }

  /** What we wrote last, unless the file is gone or the instance that replaces this one has written it since. */
  private stillOurs(sessionID: string): PresenceRecord | undefined {
    const last = this.running.get(sessionID)
    return last && last.written === fingerprint(this.fileOf(sessionID)) ? last.record : undefined
  }

  // No fsync: after a power cut the process is gone, and the state with it.
  private write(record: PresenceRecord): void {
    const file = this.fileOf(record.sessionID)
    const temporary = `${file}.${process.pid}.tmp`
    try {
      mkdirSync(presenceFolder(this.env), { recursive: true, mode: PRIVATE_FOLDER })
      writeFileSync(temporary, `${JSON.stringify(record)}\n`, { mode: PRIVATE_FILE })
      renameSync(temporary, file)
    } catch (error) {
      // On a full disk the old state would stay, and be believed.
      for (const stale of [temporary, file]) discard(stale)
      throw fileError(`write ${file}`, error)
    }
  }
}

/** A file that cannot be read counts as absent. Its session's state is then a guess. */
export function readPresence(sessionID: string, env?: NodeJS.ProcessEnv): PresenceRecord | undefined {
  return readRecord(presenceFiles(sessionID, env).presence)
}

export function readAllPresence(env?: NodeJS.ProcessEnv): PresenceRecord[] {
  const files = filesIn(presenceFolder(env)).filter((file) => file.endsWith(".json"))
  return files.flatMap((file) => readRecord(file) ?? [])
}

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
    const { sessionID, state, pid, updatedAt, requests = [], retry, loop, error = "" } = record
    const named = typeof sessionID === "string" && Number.isInteger(pid) && pid > 0
    const reasoned = typeof error === "string" && [...requests, retry ?? [], loop ?? []].flat().every(isTrouble)
    return named && reasoned && STATES.includes(state) && Date.parse(updatedAt) > 0 ? record : undefined
  } catch {
    return undefined
  }
}

function isTrouble(value: unknown): boolean {
  return isFields(value) && typeof value.text === "string" && typeof value.since === "string"
}

function discard(file: string): void {
  try {
    rmSync(file)
  } catch {
    // The write's own error is the one to report.
  }
}
