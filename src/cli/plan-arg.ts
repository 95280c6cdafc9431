// An argument that names a plan: a Markdown file, or else a session.
import { existsSync } from "node:fs"
import { readFilePlan, readPlanWithClaims } from "../app/plans/read.ts"
import type { PlanProof, Proofs } from "../app/proof/proofs.ts"
import { Refusal } from "../common/errors.ts"
import { Ledger } from "../ledger/ledger.ts"
import type { Plan } from "../plan/plan.ts"
import { directoryOf, resolveSessionID } from "./session-arg.ts"

const MARKDOWN = /\.(?:md|markdown|mdx|mdc)$/i

export async function resolvePlan(name: string, proofs: Proofs): Promise<{ plan: Plan; proof: PlanProof }> {
  if (MARKDOWN.test(name) && existsSync(name)) {
    const plan = readFilePlan(process.cwd(), name)
    return { plan, proof: await proofs.of(plan, process.cwd()) }
  }
  const id = await resolveSessionID(name).catch((error) => {
    throw MARKDOWN.test(name) && error instanceof Refusal
      ? new Refusal(`${name} does not exist. Check its path.`)
      : error
  })
  const plan = readPlanWithClaims(id)
  return { plan, proof: await proofs.of(plan, directoryOf(id), new Ledger(id)) }
}
