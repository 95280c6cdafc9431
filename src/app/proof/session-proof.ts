// Proof for a command, which reads a session's files once.
import { Ledger } from "../../ledger/ledger.ts"
import { readPlan } from "../../plan/reader.ts"
import type { Session } from "../../sessions/session.ts"
import { Proofs } from "./proofs.ts"

/**
 * A listing cannot wait for git, and so goes by each check's latest run in the worktree. This also counts a run on the
 * present code that was not the latest.
 */
export async function withPresentProof(session: Session, proofs = new Proofs()): Promise<Session> {
  if (!session.plan) return session
  const { unverified } = await proofs.of(readPlan(session.id), session.directory, new Ledger(session.id))
  const { unverified: _, ...counts } = session.plan
  return { ...session, plan: { ...counts, ...(unverified > 0 && { unverified }) } }
}
