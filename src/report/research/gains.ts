import type { Metric, Point } from "../../research/notebook/metric.ts"

/** A new best, and how much it gained over the best before it. */
export interface Gain {
  point: Point
  from: Point
  /** Its part of the whole gain from baseline to best, from 0 to 1. */
  share: number
}

/** Where the baseline is past a limit, the first run within the limits is a step only if it beats the baseline. */
export function stepsOf(metric: Metric): Gain[] {
  const { baseline, records } = metric
  const [first] = records
  const chain = baseline && first && metric.beats(first.value, baseline.value) ? [baseline, ...records] : records
  const total = (chain.at(-1)?.value ?? 0) - (chain[0]?.value ?? 0)
  return chain.slice(1).map((point, index) => {
    const from = chain[index] ?? point
    return { point, from, share: (point.value - from.value) / total }
  })
}

/** The experiments' steps that gained most, in the order in which they came. */
export function largestSteps(metric: Metric | undefined, most: number): Gain[] {
  const steps = metric ? stepsOf(metric) : []
  const largest = new Set(steps.toSorted((a, b) => b.share - a.share).slice(0, most))
  return steps.filter((step) => largest.has(step) && step.point.experiment)
}

export function shareText({ share }: Gain): string {
  if (share < 0.01) return "<1%"
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`
}
