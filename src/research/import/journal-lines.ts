// Turns another tool's log into the lines of a journal. Each run carries a key, by which a later import knows it again.
import { digestOf } from "../../common/digest.ts"
import { type AgentEvent, goalEvent } from "../journal/event.ts"
import type { ForeignRun, ForeignSeries, ImportedStatus } from "./log.ts"

const STATUSES: Record<ImportedStatus, Partial<AgentEvent>> = {
  keep: { status: "success" },
  discard: { status: "failure", discarded: true },
  crash: { status: "failure" },
  failed: { status: "failure" },
}
const SUMMARIES: Partial<Record<ImportedStatus, string>> = { crash: "It crashed", failed: "It failed its checks" }

export interface KeyedRun extends ForeignRun {
  key: string
}

export interface KeyedSeries extends ForeignSeries {
  runs: KeyedRun[]
  /** Another journal has its first runs, so it has no baseline of its own. */
  continued?: boolean
}

export interface TimedEvent {
  at: number
  event: AgentEvent & { import_key?: string }
}

export function shortHash(value: unknown): string {
  return digestOf(JSON.stringify(value), 16)
}

/** A key depends on neither the file's name, its spelling nor the run's verdict. Identical runs are counted apart. */
export function withKeys(series: readonly ForeignSeries[]): KeyedSeries[] {
  const seen = new Map<string, number>()
  const keyed = (run: ForeignRun): KeyedRun => {
    const content = shortHash([run.name, run.commit, Object.entries(run.metrics).map(String).sort()])
    seen.set(content, (seen.get(content) ?? 0) + 1)
    return { ...run, key: `${content}-${seen.get(content)}` }
  }
  return series.map((each) => ({ ...each, runs: each.runs.map(keyed) }))
}

/** A goal for each series, and an `experiment_end` for each run. */
export function journalEvents(series: readonly KeyedSeries[], timeOf: (run: KeyedRun) => number): TimedEvent[] {
  let number = 0
  return series.flatMap(({ metric, better, runs, continued }) => {
    const ends = runs.map((run): TimedEvent => ({ at: timeOf(run), event: endEvent(run, `E${++number}`) }))
    const goal = ends[0] && !continued && { at: ends[0].at, event: goalEvent({ metric, better, limits: [] }, true) }
    return goal ? [goal, ...ends] : ends
  })
}

function endEvent({ key, name, verdict, metrics, notes, commit }: KeyedRun, id: string): TimedEvent["event"] {
  return {
    type: "experiment_end",
    experiment_id: id,
    name,
    ...STATUSES[verdict],
    summary: [SUMMARIES[verdict], notes].filter(Boolean).join(". ") || undefined,
    metrics: verdict === "crash" ? undefined : metrics,
    commit,
    import_key: key,
  }
}
