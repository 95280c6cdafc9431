// Of what changed in the worktree while a step's commands ran, finds what was not their work.
import { lstatSync } from "node:fs"
import { join } from "node:path"
import { type Project, projectOf } from "../../common/project.ts"
import { kindOf } from "../../common/tool-kinds.ts"
import { broughtByGit, type Move } from "../../ledger/head-moves.ts"
import { commandOf, editedFiles, mayChangeAnyFile, type ObservedStep, Paths } from "../../ledger/observed.ts"
import { type Doings, isRivalsCommit, whoseFile } from "../../ledger/rivals.ts"
import { linkOf } from "../../plan/mirror/link.ts"
import { isPlanTool } from "../../plan/present/notes.ts"
import { readHistory } from "../../plan/reader.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"
import { readStepsSince } from "../../sessions/database/steps.ts"
import { readPresence } from "../../sessions/presence/presence.ts"
import { DAY_MS } from "../../sessions/session.ts"
import { hasCrashed } from "../plans/mirror/claims.ts"

export interface OthersWork {
  /** Brought in by git, or written by another session. */
  files: string[]
  /** Another session may as well have written these. */
  contested: Set<string>
  /** Without other sessions' commits. */
  ownMoves: Move[]
}

export async function othersWork(step: ObservedStep, moves: readonly Move[], directory: string): Promise<OthersWork> {
  const project = projectOf(directory)
  const seen = doingsOf(step, directory)
  const all = stepsBeside(step, project)
  // The database's time of our end, as that is what the rivals compare theirs with.
  const ours = { ...seen, endedAt: Math.min(Date.now(), all.find(isStep(seen))?.endedAt ?? Infinity) }
  const rivals = all.filter((each) => !isStep(seen)(each))
  const savedAt = (path: string) => lstatSync(join(project.worktree, path), { throwIfNoEntry: false })?.mtimeMs
  const verdicts = (rivals.length > 0 ? ours.changed : []).map(
    (path) => [path, whoseFile(path, savedAt(path), ours, rivals)] as const,
  )
  const judged = (wanted: string) => verdicts.flatMap(([path, whose]) => (whose === wanted ? path : []))
  return {
    files: [...judged("theirs"), ...(await broughtByGit(project, moves, step.startedAt))],
    contested: new Set(judged("contested")),
    ownMoves: moves.filter((move) => !isRivalsCommit(move, ours, rivals)),
  }
}

const isStep = (one: Doings) => (other: Doings) => one.message === other.message

/** The database knows of other hosts' sessions too, and of those that have no ledger. */
function stepsBeside({ startedAt }: ObservedStep, { worktree }: Project): Doings[] {
  return withCatalog(databaseFiles({}), (catalog) => {
    const active = new Set([
      ...catalog.updated(">=", startedAt).map(({ id }) => id),
      ...catalog.unsettled(startedAt - DAY_MS),
    ])
    return [...active]
      .flatMap((id) => catalog.find(id) ?? [])
      .filter(({ directory }) => projectOf(directory).worktree === worktree)
      .flatMap((session) =>
        readStepsSince(session, startedAt)
          .filter(({ endedAt }) => endedAt || !hasCrashed(readPresence(session.id)))
          .map((step) => doingsOf(step, session.directory)),
      )
  })
}

function doingsOf(step: ObservedStep & { endedAt?: number }, directory: string): Doings {
  const { sessionID, place, startedAt, endedAt = Infinity, calls, changed } = step
  const paths = new Paths(directory)
  // An edit that is under way may have been saved already.
  const edits = calls.flatMap((call) => editedFiles({ ...call, completed: call.completed || endedAt === Infinity }))
  const ticked = calls.some(({ tool }) => isPlanTool(tool)) ? linkOf(readHistory(sessionID))?.path : undefined
  return {
    message: place.message,
    startedAt,
    endedAt,
    edited: [...edits.map((path) => paths.ofEdited(path)), ...(ticked ? [ticked] : [])],
    // A subagent's own steps speak for it.
    commands: calls.flatMap((call) =>
      mayChangeAnyFile(call) && kindOf(call.tool) !== "delegate" ? (commandOf(call) ?? "") : [],
    ),
    changed: changed.map((path) => paths.ofChanged(path)),
  }
}
