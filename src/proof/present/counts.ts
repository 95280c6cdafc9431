import type { Counts } from "../output/counts.ts"

/** Such as `82 passed, 1 skipped`. */
export function countsText(counts: Counts): string {
  const kinds = (["passed", "failed", "skipped"] as const).filter((kind) => counts[kind] > 0)
  return kinds.map((kind) => `${counts[kind].toLocaleString("en-US")} ${kind}`).join(", ") || "no tests ran"
}
