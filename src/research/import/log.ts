// Another tool's log of experiments, in the one shape that its readers give.
import { vocabulary } from "../../common/loose.ts"
import type { Better } from "../journal/event.ts"

export interface ForeignLog {
  /** Runs with one metric and one baseline, in the log's order. */
  series: ForeignSeries[]
  /** Each line that was left out, and why. */
  skipped: string[]
  /** It does not say what became of its runs, so each is taken as kept. */
  lacksVerdicts?: boolean
}

export interface ForeignSeries {
  metric: string
  better: Better
  runs: ForeignRun[]
}

export interface ForeignRun {
  name: string
  verdict: ImportedStatus
  /** Numbers, or texts such as `12 ms`. */
  metrics: Record<string, number | string>
  /** What else the log says of it. */
  notes?: string
  commit?: string
  /** In ms, if the log has times. */
  at?: number
}

/** What the person says where the log does not. */
export interface Choice {
  metric?: string
  better?: Better
}

/** A crash measured nothing, whatever number stands for that. A `failed` run was measured, but broke a check. */
export type ImportedStatus = "keep" | "discard" | "crash" | "failed"

export const verdictNamed = vocabulary<ImportedStatus>({
  keep: "kept baseline success succeeded ok pass passed accept accepted improved best correct",
  discard: "discarded revert reverted reject rejected",
  crash: "crashed error timeout oom",
  failed: "fail failure checks_failed wrong incorrect",
})

/** Also with a remark after it, as in `keep (baseline)`. */
export function readVerdict(status: string): ImportedStatus | undefined {
  return verdictNamed(status) ?? verdictNamed(/\p{L}+/u.exec(status)?.[0] ?? "")
}

export function readCommit(text: string | undefined): string | undefined {
  return text && /^[0-9a-f]{7,64}$/i.test(text) ? text.toLowerCase() : undefined
}

/** Milliseconds or seconds since 1970, or an ISO date. Other spellings of a date are ambiguous, and give no time. */
export function readTime(given: unknown): number | undefined {
  const text = String(given)
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number(text) * (Number(text) < 1e11 ? 1000 : 1)
  return time > Date.UTC(2000) && time < Date.UTC(2200) ? Math.round(time) : undefined
}
