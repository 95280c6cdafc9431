// The sessions that have worked on a project's plan files. A record outlives its session's worktree, and when the
// session is deleted, its history and ledger move in beside it.

import { existsSync, renameSync } from "node:fs"
import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as v from "valibot"
import { digestOf } from "../../common/digest.ts"
import { fileName, namesIn } from "../../common/files.ts"
import { lockFile } from "../../common/lock.ts"
import { projectOf } from "../../common/project.ts"
import { readRecord } from "../../common/records.ts"
import { formerRoots } from "../../common/whereabouts.ts"
import { linkTo } from "../../plan/mirror/link.ts"
import { planFiles, planFolder } from "../../plan/paths.ts"

const RECORD_ENDING = ".json"

const ParticipantSchema = v.looseObject({
  sessionID: v.string(),
  /** For a worker of a run, whose own plan names no file: the file's path from the top of a worktree. */
  jobOf: v.optional(v.string()),
  title: v.optional(v.string()),
  directory: v.optional(v.string()),
  /** That directory, from the top of its worktree. */
  folder: v.optional(v.string()),
  /** OpenCode's total when the latest turn ended. It also counts what is no step, such as the making of a title. */
  cost: v.optional(v.pipe(v.number(), v.finite())),
})

export type Participant = v.InferOutput<typeof ParticipantSchema>

/** One project's records. */
export class Roster {
  private constructor(private readonly folder: string) {}

  static of(directory: string): Roster {
    return Roster.under(projectOf(directory).root)
  }

  /** The roster of any project that has the session. One that went on after a rename is in two, and the later counts. */
  static having(sessionID: string): Roster | undefined {
    const all = namesIn(rostersFolder()).map((name) => new Roster(join(rostersFolder(), name)))
    const having = all.filter((roster) => roster.get(sessionID))
    return having.find((roster) => existsSync(roster.get(sessionID)?.directory ?? "")) ?? having[0]
  }

  /** The project's own comes last. Any before it were begun while the project's folder had another name. */
  static allOf(directory: string): Roster[] {
    const project = projectOf(directory)
    return [...formerRoots(project), project.root].map(Roster.under)
  }

  private static under(root: string): Roster {
    return new Roster(join(rostersFolder(), digestOf(root, 32)))
  }

  all(): Participant[] {
    const names = namesIn(this.folder).filter((name) => name.endsWith(RECORD_ENDING))
    return names.flatMap((name) => readRecord(join(this.folder, name), ParticipantSchema) ?? [])
  }

  get(sessionID: string): Participant | undefined {
    return readRecord(this.fileOf(sessionID, RECORD_ENDING), ParticipantSchema)
  }

  /** Fields that are left out stay as they are. */
  async save(participant: Participant): Promise<void> {
    const file = this.fileOf(participant.sessionID, RECORD_ENDING)
    const known = this.get(participant.sessionID)
    if (isDeepStrictEqual(known, { ...known, ...participant })) return
    using lock = await lockFile(file)
    await lock.replace(`${JSON.stringify({ ...this.get(participant.sessionID), ...participant })}\n`)
  }

  /** Where a deleted session's files are. */
  keptFiles(sessionID: string): Record<"history" | "ledger", string> {
    return { history: this.fileOf(sessionID, ".history.jsonl"), ledger: this.fileOf(sessionID, ".ledger.jsonl") }
  }

  /** Takes the files of a session that has been deleted. */
  keep(sessionID: string): void {
    const [own, kept] = [planFiles(sessionID), this.keptFiles(sessionID)]
    for (const name of ["history", "ledger"] as const) {
      // A step that ends after the deletion starts a new ledger, which must not replace the whole one.
      if (existsSync(own[name]) && !existsSync(kept[name])) renameSync(own[name], kept[name])
    }
  }

  private fileOf(sessionID: string, ending: string): string {
    return join(this.folder, fileName(sessionID) + ending)
  }
}

/**
 * Counts a session towards the account of the file at `planPath` from `directory`, though its plan does not mirror that
 * file. Its tasks must begin with the file's ids and words. A second call changes nothing.
 */
export function joinAccount(directory: string, planPath: string, sessionID: string): Promise<void> {
  return Roster.of(directory).save({ sessionID, jobOf: linkTo(directory, planPath).path })
}

function rostersFolder(): string {
  return join(planFolder(), "accounts")
}
