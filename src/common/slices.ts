// Long work is written once, as a generator that yields wherever it may pause. The command runs it straight through.
// The plugin runs it in slices, because the host's one thread serves every session.
import { setImmediate as nextTurn } from "node:timers/promises"

const SLICE_MS = 8

export type Steps<Result = void> = Generator<void, Result>

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next()
    if (step.done) return step.value
  }
}

export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (let start = performance.now(); ; ) {
    const step = steps.next()
    if (step.done) return step.value
    if (performance.now() - start < SLICE_MS) continue
    await nextTurn()
    start = performance.now()
  }
}
