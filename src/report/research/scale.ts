// A chart's vertical axis. One far value, such as a baseline ten times the rest, would flatten all the others. So the
// scale stops short of it, and it is drawn in a lane: a labelled band outside the scale.
import { scaleLinear } from "d3-scale"
import type { Better } from "../../research/journal/event.ts"

/** The share of the results, counted from the best, that is always on the scale. */
const USUAL_SHARE = 0.75
/** How far the scale may reach beyond the usual results, as a multiple of their spread. */
const REACH = 3
/** d3 finds no ticks on a narrower scale. */
const NARROWEST = 1e-300
const TICKS = 5
/** In percent of the chart's height. */
const LANE = 9
const GAP = 6

type Lane = "above" | "below" | "none"

export interface Values {
  /** Those of the valid results. */
  results: readonly number[]
  /** Limits, and the values of runs that do not count: on the scale if they are near the results. */
  others: readonly number[]
  baseline?: number
  best?: number
  better?: Better
}

/** Heights are in percent, from the chart's top. */
export interface Scale {
  ticks: { y: number; label: string }[]
  lanes: { lane: Lane; top: number; height: number; label: string }[]
  laneOf(value: number | undefined): Lane | undefined
  y(value: number | undefined): number
}

/** `drawn` are the values to find a place for. An undefined one, of a run that gave none, has a lane too. */
export function verticalScale(values: Values, drawn: readonly (number | undefined)[]): Scale {
  const linear = scaleLinear().domain(domainOf(values)).nice(TICKS)
  const [low = 0, high = 1] = linear.domain()
  const laneOf = (value: number | undefined): Lane | undefined => {
    if (value === undefined) return "none"
    return value > high ? "above" : value < low ? "below" : undefined
  }
  const format = tickFormat(linear.tickFormat(TICKS), linear.ticks(TICKS))
  const used = new Set(drawn.map(laneOf))
  const lowest = used.has("none") ? 100 - LANE - GAP / 2 : 100
  const lanes = (
    [
      { lane: "above", top: 0, label: `> ${format(high)}` },
      { lane: "below", top: lowest - LANE, label: `< ${format(low)}` },
      { lane: "none", top: 100 - LANE, label: "no value" },
    ] as const
  ).flatMap((each) => (used.has(each.lane) ? [{ ...each, height: LANE }] : []))
  const bottom = Math.min(100 + GAP, ...lanes.flatMap(({ lane, top }) => (lane === "above" ? [] : [top]))) - GAP
  linear.range([bottom, used.has("above") ? LANE + GAP : 0])

  return {
    ticks: linear.ticks(TICKS).map((tick) => ({ y: linear(tick), label: format(tick) })),
    lanes,
    laneOf,
    y(value) {
      const lane = lanes.find((each) => each.lane === laneOf(value))
      return lane ? lane.top + LANE / 2 : linear(value ?? low)
    },
  }
}

function domainOf({ results, others, baseline, best, better }: Values): [low: number, high: number] {
  const sorted = (results.length > 0 ? results : others).toSorted((a, b) => a - b)
  const unusual = sorted.length - Math.max(Math.min(2, sorted.length), Math.floor(sorted.length * USUAL_SHARE))
  const fromLow = better === "lower" ? 0 : better === "higher" ? unusual : Math.floor(unusual / 2)
  const usualLow = sorted[fromLow] ?? 0
  const usualHigh = sorted[sorted.length - 1 - (unusual - fromLow)] ?? 0
  const size = Math.max(Math.abs(usualLow), Math.abs(usualHigh))
  // Results that hardly differ must not make an ordinary value look far, least of all in a metric that nobody tunes.
  const reach = REACH * (Math.max(usualHigh - usualLow, size / (better ? 100 : 3)) || Number.POSITIVE_INFINITY)
  const isNear = (value: number) => {
    const allowed = value === baseline ? Math.max(reach, size / 4) : reach
    return value >= usualLow - allowed && value <= usualHigh + allowed
  }

  const near = [...results, ...others].filter((value) => value === best || isNear(value))
  const low = near.reduce((a, b) => Math.min(a, b), usualLow)
  const high = near.reduce((a, b) => Math.max(a, b), usualHigh)
  const margin = Math.max((high - low) * 0.03 || Math.abs(high) * 0.05 || 1, NARROWEST)
  return [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin]
}

/** With an exponent, if that is much shorter. */
function tickFormat(usual: (tick: number) => string, ticks: number[]): (tick: number) => string {
  const short = (tick: number) => Number(tick.toPrecision(15)).toExponential()
  const longest = (format: (tick: number) => string) => Math.max(...ticks.map((tick) => format(tick).length))
  return longest(usual) > Math.max(9, longest(short)) ? short : usual
}
