// The parts of an app that run checks and tell how tasks stand. They are loaded together, at the first need.
import type { Events } from "../events.ts"
import { ShownFacts } from "../work/shown-facts.ts"
import { Checker, type CheckerNeeds } from "./checker.ts"
import { Proofs } from "./proofs.ts"

export interface Proving {
  proofs: Proofs
  checker: Checker
  facts: ShownFacts
}

export function startProving(needs: Omit<CheckerNeeds, "proofs">, events: Events): Proving {
  const proofs = new Proofs()
  const facts = new ShownFacts(needs.directory, needs.ledgers, proofs, events)
  return { proofs, checker: new Checker({ ...needs, proofs }), facts }
}
