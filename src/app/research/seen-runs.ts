// Where Logbook runs no command, an experiment is measured from the agent's own runs of it.
import { Refusal } from "../../common/errors.ts"
import type { RunCall } from "../../research/input/read-run.ts"
import type { Execution } from "../commands/execution.ts"

/** A run is evidence for one experiment only. */
const logged = new WeakSet<Execution>()

/**
 * The latest `repeat` runs that nothing has changed the code since, apart from what they wrote themselves. They are
 * fewer only if one has failed. `code` is the present code's id.
 */
export function takeRuns(
  seen: readonly Execution[],
  code: string | undefined,
  { command, repeat }: RunCall,
): Execution[] {
  const unbroken: Execution[] = []
  let following = code
  for (const run of seen.toReversed()) {
    if (unbroken.length === repeat || logged.has(run) || run.disturbed || run.after !== following) break
    unbroken.unshift(run)
    following = run.before
  }
  const missing = repeat - unbroken.length
  if (missing > 0 && unbroken.every(({ result }) => result.exit === 0)) {
    const times = missing === 1 ? "once" : `${missing} times, a call each,`
    throw new Refusal(
      `Nothing is logged: there are ${unbroken.length} of ${repeat} new runs on the present code. Run exactly this ` +
        `${times} in the shell, in the foreground, and send this call again after it, in the same message:\n${command}`,
    )
  }
  for (const run of unbroken) logged.add(run)
  return unbroken
}
