// What a run knows of one of its worktrees. It lies in that worktree's own git folder, and so goes when that does.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileError } from "../../common/errors.ts"
import { PRIVATE_FILE } from "../../common/files.ts"
import type { Project } from "../../common/project.ts"

const NAME = "logbook-worker.json"

/** What a worktree holds beside its work, and must not lose. */
export interface Uncommittable {
  secrets: string[]
  /** Changed submodules, new repositories, and edits of the files that were carried in. */
  stranded: string[]
}

export interface Marker {
  worker: number
  /** The commit that its files were last joined with. */
  base: string
  /** The branch that its files are work for, while an agent has it. */
  lentTo?: string
  /** That branch's tip when they were joined. */
  keptTip?: string
  /** The files that its agent has written with an editing tool. They are work, though a check may write them too. */
  edited?: string[]
  /** What its latest save could not commit. */
  uncommittable?: Uncommittable
  /** A digest of the files that list the dependencies, as they were when those were last installed. */
  setUpFor?: string
  /** By path: the fingerprint of each file that the set-up has left, and that git does not ignore. */
  setUp: Record<string, string>
  /** By path: the digest of each file that was carried in from the person's checkout. */
  carried: Record<string, string>
}

/** Undefined for any other checkout, and for a worktree whose set-up has not ended. */
export function readMarker({ git }: Project): Marker | undefined {
  const file = git && git.own !== git.shared && join(git.own, NAME)
  return file && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined
}

export function writeMarker(gitFolder: string, marker: Marker): void {
  const file = join(gitFolder, NAME)
  try {
    writeFileSync(`${file}.new`, JSON.stringify(marker), { mode: PRIVATE_FILE })
    renameSync(`${file}.new`, file)
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

export function removeMarker(gitFolder: string): void {
  rmSync(join(gitFolder, NAME))
}
