// One look at a project's sessions, from which any number of accounts are drawn. Each session is read once.
import { projectOf } from "../../common/project.ts"
import { readHistory } from "../../plan/reader.ts"
import { rememberingFiles } from "../../proof/code.ts"
import { Catalog } from "../../sessions/database/catalog.ts"
import { databaseFiles, type Where } from "../../sessions/database/locations.ts"
import { Facts } from "../../sessions/facts.ts"
import { isInFolder } from "../../sessions/list.ts"
import { projectAndBranch, Survey } from "../../sessions/survey.ts"
import { Proofs } from "../proof/proofs.ts"
import { storedSession } from "../work/session-work.ts"
import { type Participant, Roster } from "./roster.ts"
import { deletedHistory, readDeletedShare, readShare, type Share } from "./share.ts"
import { type Stint, stintsOf } from "./stints.ts"

export class Books implements Disposable {
  readonly catalog: Catalog
  readonly where: Where
  /** It reads each checkout once. */
  readonly proofs = new Proofs(rememberingFiles())
  private readonly survey: Survey
  private readonly participants: Map<string, Participant & { roster: Roster }>
  private readonly shares = new Map<string, Share>()
  private readonly stints = new Map<Share, Stint[]>()
  /** By session id, the paths of the files that it has worked on. */
  private paths: Map<string, string[]> | undefined

  constructor(
    readonly directory: string,
    where: Where = {},
  ) {
    this.where = { cwd: directory, ...where }
    const participants = Roster.allOf(directory).flatMap((roster) => roster.all().map((each) => ({ ...each, roster })))
    this.participants = new Map(participants.map((each) => [each.sessionID, each]))
    const facts = new Facts(where.env)
    this.catalog = new Catalog(databaseFiles(where))
    this.survey = new Survey(this.catalog, facts, directory)
  }

  /** The project's top-level sessions that were active since then, newest first. */
  recent(since: number): string[] {
    return this.sessionsSince(since).filter((id) => this.survey.stored(id)?.messages)
  }

  share(id: string): Share {
    const share = this.shares.get(id) ?? this.read(id)
    this.shares.set(id, share)
    return share
  }

  stintsOf(id: string): Stint[] {
    const share = this.share(id)
    const stints = this.stints.get(share) ?? stintsOf(share)
    this.stints.set(share, stints)
    return stints
  }

  /** Of any age, in any worktree, deleted or not. `names` are the paths that a file has had. */
  stintsOn(names: readonly string[]): Stint[] {
    // The roster lacks a session that is in its first turn, or last ran under version 0.2.
    this.paths ??= new Map([...this.sessionsSince(0), ...this.participants.keys()].map((id) => [id, this.pathsOf(id)]))
    const ids = [...this.paths].flatMap(([id, paths]) => (paths.some((path) => names.includes(path)) ? id : []))
    return ids.flatMap((id) => this.stintsOf(id)).filter(({ paths }) => paths.some((path) => names.includes(path)))
  }

  [Symbol.dispose](): void {
    this.catalog.close()
  }

  private read(id: string): Share {
    const participant = this.participants.get(id)
    const stored = this.survey.stored(id)
    if (!stored && participant && !this.catalog.get(id)) return readDeletedShare(participant.roster, participant)
    return readShare(this.survey, stored ?? storedSession(this.catalog, id), participant)
  }

  private sessionsSince(since: number): string[] {
    const { root } = projectOf(this.directory)
    const isInRoot = isInFolder(root)
    return this.catalog
      .updated(">=", since)
      .filter((row) => !row.parentID)
      .filter(
        (row) =>
          this.participants.has(row.id) ||
          isInRoot(row.directory) ||
          projectAndBranch(row, this.where).project === root,
      )
      .map(({ id }) => id)
  }

  private pathsOf(id: string): string[] {
    const participant = this.participants.get(id)
    if (participant?.jobOf) return [participant.jobOf]
    const changes = participant ? deletedHistory(participant.roster, id) : readHistory(id)
    return changes.flatMap(({ file }) => file?.path ?? [])
  }
}
