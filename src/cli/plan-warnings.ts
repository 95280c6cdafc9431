import type { Plan } from "../plan/plan.ts"
import { flawedChecks } from "../proof/check.ts"
import { flawWarning } from "../proof/present/answer.ts"
import { warn } from "./output.ts"

/** Names what was not read from the plan's file, and the checks that cannot fail. */
export function warnOfFlaws({ tasks, file }: Plan): void {
  for (const warning of [file?.warning, flawWarning(flawedChecks(tasks))]) if (warning) warn(warning)
}
