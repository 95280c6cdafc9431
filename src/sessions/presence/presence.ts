// The plugin keeps a presence file for each session that ran lately. It holds what OpenCode's database does not: the
// session's state, what it asks, and the process that runs it, so that a reader can tell a crash.
import { readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as v from "valibot"
import { fingerprint, namesIn } from "../../common/files.ts"
import type { OpenRequest } from "../attention/request.ts"
import { readBudgetRecord } from "../budget/record.ts"
import { readListedPlan } from "../plan-facts.ts"
import { DAY_MS, isRunning, STATES, type State } from "../session.ts"
import { ENDINGS, presenceFiles, presenceFolder, TroubleSchema, writePresenceFile } from "./files.ts"
import { isAlive, ownIdentity, type ProcessIdentity } from "./process.ts"

const OUR_FILE = RegExp(`\\.(${ENDINGS})(\\.\\d+\\.(tmp|told))?$`)
/** An attention that nobody has seen to for this long is taken as abandoned. */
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
  /** The agent has stopped to wait for these background commands. `text` has one a line. */
  awaits?: Trouble & { shellIDs: string[] }
  /** When the agent stopped, it had a task in progress, or one that it could have started. */
  workLeft?: boolean
}

export interface PresenceRecord extends ProcessIdentity, Reasons {
  sessionID: string
  state: State
  /** When the state began. */
  updatedAt: string
  /** The plugin was unloaded in mid-turn, so nobody keeps `state` current. */
  released?: boolean
}

/** As much as readers rely on. */
const RecordSchema = v.object({
  sessionID: v.string(),
  state: v.picklist(STATES),
  updatedAt: v.pipe(
    v.string(),
    v.check((time) => Date.parse(time) > 0),
  ),
  pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
  requests: v.optional(v.array(TroubleSchema)),
  retry: v.optional(TroubleSchema),
  loop: v.optional(TroubleSchema),
  error: v.optional(v.string()),
  awaits: v.optional(v.object({ ...TroubleSchema.entries, shellIDs: v.array(v.string()) })),
})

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
      const record = readPresenceFile(file.replace(RegExp(`\\.(${ENDINGS})$`), ".json"))
      // A turn that a shutdown cut short is resumed at the next start, under the same budget.
      const least = file.endsWith(".budget") ? ATTENTION_KEPT_MS : 0
      if (age >= Math.max(least, record ? this.keptFor(record) : 0)) rmSync(file, { force: true })
    }
  }

  /** The plugin is unloaded: by a shutdown, or by a reload that the turns outlive. Readers tell which by the process. */
  close(): void {
    const records = [...this.running.keys()].flatMap((sessionID) => this.stillOurs(sessionID) ?? [])
    this.running.clear()
    for (const record of records) this.write({ ...record, released: true })
  }

  private keptFor(record: PresenceRecord): number {
    const { sessionID, state, released, workLeft } = record
    if (isRunning(state) && !released) return isAlive(record) ? Number.POSITIVE_INFINITY : ATTENTION_KEPT_MS
    const needsPerson =
      state === "error" ||
      workLeft ||
      readBudgetRecord(sessionID, this.env).stopped ||
      (state === "idle" && readListedPlan(sessionID, this.env).blocked.length > 0)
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

  private write(record: PresenceRecord): void {
    writePresenceFile(this.fileOf(record.sessionID), record)
  }
}

/** A file that cannot be read counts as absent. Its session's state is then a guess. */
export function readPresence(sessionID: string, env?: NodeJS.ProcessEnv): PresenceRecord | undefined {
  return readPresenceFile(presenceFiles(sessionID, env).presence)
}

/** Whether the process that last ran the session is known to have ended. */
export function hasLostHost(sessionID: string): boolean {
  const record = readPresence(sessionID)
  return record !== undefined && isAlive(record) === false
}

export function readAllPresence(env?: NodeJS.ProcessEnv): PresenceRecord[] {
  const files = filesIn(presenceFolder(env)).filter((file) => file.endsWith(".json"))
  return files.flatMap((file) => readPresenceFile(file) ?? [])
}

function filesIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (OUR_FILE.test(name) ? join(folder, name) : []))
}

function readPresenceFile(file: string): PresenceRecord | undefined {
  try {
    const record: PresenceRecord = JSON.parse(readFileSync(file, "utf8"))
    return v.is(RecordSchema, record) ? record : undefined
  } catch {
    return undefined
  }
}
