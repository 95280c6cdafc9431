// An argument that names a plan: a Markdown file, or else a session.

import { existsSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { readFilePlan, readPlanWithClaims } from "../app/plans/read.ts"
import type { PlanProof, Proofs } from "../app/proof/proofs.ts"
import { Refusal } from "../common/errors.ts"
import type { Exclusive } from "../common/exclusive.ts"
import { realPath } from "../common/files.ts"
import { projectOf } from "../common/project.ts"
import { Ledger } from "../ledger/ledger.ts"
import { MARKDOWN } from "../plan/mirror/link.ts"
import type { Plan } from "../plan/plan.ts"
import type { Where } from "../sessions/database/locations.ts"
import { isInFolder } from "../sessions/list.ts"
import { directoryOf, resolveSessionID } from "./session-arg.ts"

/** `file` is absolute. */
export type PlanName = Exclusive<{ file: string } | { sessionID: string }>

export async function resolvePlan(name: string, proofs: Proofs): Promise<{ plan: Plan; proof: PlanProof }> {
  const { file, sessionID: id } = await resolvePlanName(name)
  if (file !== undefined) {
    const plan = readFilePlan(process.cwd(), name)
    return { plan, proof: await proofs.of(plan, process.cwd()) }
  }
  const plan = readPlanWithClaims(id)
  return { plan, proof: await proofs.of(plan, directoryOf(id), new Ledger(id)) }
}

/** A file is looked for from where the command runs, and then from `where.cwd`. */
export async function resolvePlanName(name: string, where: Where = {}): Promise<PlanName> {
  const file = MARKDOWN.test(name) && [resolve(name), resolve(where.cwd ?? ".", name)].find(existsSync)
  if (file) return { file: realPath(file) }
  const sessionID = await resolveSessionID(name, where).catch((error) => {
    throw MARKDOWN.test(name) && error instanceof Refusal
      ? new Refusal(`${name} does not exist. Check its path.`)
      : error
  })
  return { sessionID }
}

/** Where a file's checks run: in `cwd` if that lies in the file's checkout, and else at the top of that checkout. */
export function directoryFor(file: string, cwd: string): string {
  const [here, there] = [projectOf(cwd), projectOf(dirname(file))]
  return here.worktree === there.worktree || (!there.git && isInFolder(cwd)(file)) ? cwd : there.worktree
}
