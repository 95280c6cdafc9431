// A run's worktrees lie beside the checkout that it was started in, and are named after it.

const ENDING = /\.logbook-[\da-f]{4}-\d+(?![^\\/"])/g

/** A worktree's path is this and its number. `run` is a hexadecimal digest that tells runs apart. */
export function workerPrefix(checkout: string, run: string): string {
  return `${checkout}.logbook-${run.slice(0, 4)}-`
}

/** Makes each path in such a worktree the same path in the checkout. */
export function asInCheckout(text: string): string {
  return text.replace(ENDING, "")
}
