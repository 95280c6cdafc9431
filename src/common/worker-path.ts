// A run's worktrees lie beside the checkout that it was started in, and are named after it.

import { digestOf } from "./digest.ts"

const ENDING = /\.logbook-[\da-f]{4}-\d+(?![^\\/"])/g

/** A worktree's path is this and its number. `run` is any text that tells runs apart. */
export function workerPrefix(checkout: string, run: string): string {
  return `${checkout}.logbook-${digestOf(run, 4)}-`
}

/** Makes each path in such a worktree the same path in the checkout. */
export function asInCheckout(text: string): string {
  return text.replace(ENDING, "")
}
