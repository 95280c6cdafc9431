import type { Plan } from "../plan/plan.ts"
import { flawedChecks } from "../proof/check.ts"
import { flawWarning } from "../proof/present/answer.ts"
import { warn } from "./output.ts"

/** Names the checks that cannot fail. */
export function warnOfFlaws({ tasks }: Plan): void {
  const warning = flawWarning(flawedChecks(tasks))
  if (warning) warn(warning)
}
