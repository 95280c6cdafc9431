import { Peers } from "../../plan/mirror/peers.ts"
import type { Plan } from "../../plan/plan.ts"
import { readPlan } from "../../plan/reader.ts"
import { withClaims } from "./mirror/claims.ts"

/** `readPlan`, with the tasks of a shared file that other sessions have taken. */
export function readPlanWithClaims(sessionID: string): Plan {
  return withClaims(readPlan(sessionID), new Peers(sessionID))
}
