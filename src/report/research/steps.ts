import type { Metric, Point } from "../../research/notebook/metric.ts"

/** A new best, and how much it gained over the best before it. */
export interface Step {
  point: Point
  from: number
  /** Its part of the whole gain from baseline to best, from 0 to 1. */
  share: number
}

/** The experiments' steps that gained most, in the order in which they came. */
export function largestSteps(metric: Metric | undefined, most: number): Step[] {
  const records = metric?.records ?? []
  const total = (records.at(-1)?.value ?? 0) - (records[0]?.value ?? 0)
  const steps = records.slice(1).map((point, index) => {
    const from = records[index]?.value ?? point.value
    return { point, from, share: (point.value - from) / total }
  })
  const largest = new Set(steps.toSorted((a, b) => b.share - a.share).slice(0, most))
  return steps.filter((step) => largest.has(step) && step.point.experiment)
}

export function shareText({ share }: Step): string {
  if (share < 0.01) return "<1%"
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`
}
