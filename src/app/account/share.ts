// A share is all that is known of one session's work, whether OpenCode still has the session or not.
import { existsSync } from "node:fs"
import { projectOf } from "../../common/project.ts"
import { Ledger } from "../../ledger/ledger.ts"
import { stepsIn } from "../../ledger/steps.ts"
import { sumOf } from "../../ledger/tally.ts"
import type { Change } from "../../plan/history/history.ts"
import { readHistory } from "../../plan/reader.ts"
import { HistoryFile } from "../../plan/store/history-file.ts"
import { lastSite } from "../../proof/runs/ledger-runs.ts"
import type { StoredSession } from "../../sessions/database/catalog.ts"
import type { Session } from "../../sessions/session.ts"
import type { Survey } from "../../sessions/survey.ts"
import { type SessionWork, sessionWork, surplus } from "../work/session-work.ts"
import type { Participant, Roster } from "./roster.ts"

export interface Share {
  id: string
  title: string
  /** Missing once the session is deleted. */
  session?: Session
  directory: string
  /** That directory, from the top of its worktree. */
  folder: string
  /** ISO times. */
  createdAt: string
  updatedAt: string
  /** The agent's last text: a claim, not something that was observed. */
  lastWords: string | null
  /** For a worker of a run: the path of the file that its tasks are from. */
  jobOf?: string
  changes: readonly Change[]
  ledger: Ledger
  work: SessionWork
}

export function readShare(survey: Survey, stored: StoredSession, participant?: Participant): Share {
  const session = survey.session(stored)
  const { id, title, directory, createdAt, updatedAt } = session
  const ledger = new Ledger(id)
  const work = sessionWork(survey.catalog, stored, ledger)
  const folder = existsSync(directory) ? projectOf(directory).subfolder : (participant?.folder ?? folderIn(ledger))
  const lastWords = work.stored.findLast(({ sessionID, words }) => sessionID === id && words)?.words ?? null
  const about = { id, title, session, directory, folder, createdAt, updatedAt, lastWords }
  return { ...about, jobOf: participant?.jobOf, changes: readHistory(id), ledger, work }
}

export function readDeletedShare(roster: Roster, participant: Participant): Share {
  const { sessionID: id, title = "", directory = "", jobOf, cost = 0 } = participant
  const changes = deletedHistory(roster, id)
  const kept = roster.keptFiles(id).ledger
  const ledger = existsSync(kept) ? new Ledger(id, undefined, kept) : new Ledger(id)
  const steps = stepsIn(ledger)
  const own = steps.filter(({ from }) => !from)
  // OpenCode 1 charges a fork for the messages that it has copied.
  const isFork = steps.some(({ from, place }) => from && place)
  const rest = isFork ? 0 : surplus(cost, sumOf(own.filter(({ subagent }) => !subagent)).cost)
  const total = sumOf([...own, { cost: rest, tokens: 0, seconds: 0 }])

  const lastInherited = isFork ? (steps.findLast(({ from, place }) => from && place)?.at ?? "") : ""
  const times = [...changes, ...own].flatMap(({ at }) => (at > lastInherited ? at : [])).sort()
  const [createdAt = lastInherited || new Date(0).toISOString(), updatedAt = createdAt] = [times[0], times.at(-1)]
  const about = { id, title, directory, folder: participant.folder ?? folderIn(ledger), createdAt, updatedAt }
  return { ...about, lastWords: null, jobOf, changes, ledger, work: { steps, stored: [], unrecorded: [], total } }
}

/** The files of a session that was deleted while no host ran are still in their first place. */
export function deletedHistory(roster: Roster, sessionID: string): readonly Change[] {
  const kept = roster.keptFiles(sessionID).history
  return existsSync(kept) ? new HistoryFile(kept).read().changes : readHistory(sessionID)
}

function folderIn(ledger: Ledger): string {
  return lastSite(ledger)?.folder ?? ""
}
