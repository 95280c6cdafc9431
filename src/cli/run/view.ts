// The live view of a run: a row for each job.
import type { Lookout } from "../../app/run/lookout.ts"
import type { RunOutline } from "../../app/run/outline.ts"
import { groupBy } from "../../common/group-by.ts"
import { bar, pad, plain, truncate, width, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { count, duration, some } from "../../common/words.ts"
import { spentText } from "../../ledger/budget.ts"
import { costText } from "../../ledger/words.ts"
import { awaitedBy, MOST_ATTEMPTS } from "../../runner/next.ts"
import type { OrderedJob } from "../../runner/order.ts"
import { pauseText } from "../../runner/present/reasons.ts"
import type { RunState } from "../../runner/state.ts"
import type { JobStatus } from "../../runner/status.ts"
import { paint, type Style } from "../output.ts"

const LOOKS: Record<JobStatus["state"], [sign: string, style: Style]> = {
  waiting: ["○", "dim"],
  working: ["●", "cyan"],
  checking: ["◆", "cyan"],
  merged: ["✓", "green"],
  blocked: ["!", "yellow"],
  failed: ["✗", "red"],
}
const STATE_COLUMNS = "needs you".length
const BAR_COLUMNS = 12

export interface Scene {
  outline: Pick<RunOutline, "name" | "branch" | "jobs">
  state: RunState
  statuses: readonly JobStatus[]
  lookout: Pick<Lookout, "sessions" | "commands">
  /** Since this command began. */
  ms: number
  /** What goes on beside the jobs, or what the run waits for. */
  notice?: string
  hasEnded: boolean
}

export function viewLines(scene: Scene, { columns, rows }: { columns: number; rows: number }): string[] {
  const { statuses, notice, hasEnded } = scene
  const asking = [...scene.lookout.sessions.values()].find(({ attention }) => attention?.request)?.attention
  const hint = asking
    ? `Answer on the board, with logbook --watch: ${spelledOutLine(asking.text)}`
    : plain(notice ?? "Ctrl-C stops the run. The same command goes on.")
  const footer = hasEnded ? [] : ["", ...wrap(hint, columns, 2).map((line) => paint(asking ? "yellow" : "dim", line))]
  const head = [...heading(scene, columns), ""]
  const room = hasEnded ? statuses.length : Math.max(3, rows - head.length - footer.length - 1)
  return [...head, ...fitted(jobRows(scene, columns), statuses, room), ...footer]
}

export function mergedText(statuses: readonly JobStatus[]): string {
  return `${statuses.filter(({ state }) => state === "merged").length} of ${count(statuses.length, "job")} merged`
}

/** By their numbers, and without those that another of them waits for anyway. */
export function afterText(after: readonly number[], jobs: readonly OrderedJob[]): string {
  const implied = new Set<number>()
  const direct = after.toReversed().filter((index) => {
    if (implied.has(index)) return false
    for (const other of jobs[index]?.after ?? []) implied.add(other)
    return true
  })
  const numbers = direct.toReversed().map((index) => String(index + 1))
  return numbers.length > 0 ? `after ${some(numbers, 4)}` : ""
}

function heading({ outline, state, statuses, ms }: Scene, columns: number): string[] {
  const merged = statuses.filter(({ state }) => state === "merged").length
  const [filled, empty] = bar(merged, statuses.length, BAR_COLUMNS)
  const spent = state.budget ? spentText(state.budget, state.spent()) : costText(state.spent())
  const facts = [mergedText(statuses), duration(ms), ...(spent ? [spent] : [])].join(" · ")
  return [
    paint("bold", truncate(`${plain(outline.name)} → ${plain(outline.branch)}`, columns)),
    `${paint("green", filled)}${paint("dim", empty)} ${truncate(facts, columns - BAR_COLUMNS - 1)}`,
  ]
}

function jobRows(scene: Scene, columns: number): string[] {
  const { statuses, lookout } = scene
  const digits = String(statuses.length).length
  const cells = statuses.map((status) => ({ status, time: timeOf(status), cost: costText(status.spent) ?? "" }))
  const widest = (texts: string[]) => Math.max(0, ...texts.map((text) => width(text)))
  const [timeColumns, costColumns] = [
    Math.max(3, widest(cells.map(({ time }) => time))),
    Math.max(5, widest(cells.map(({ cost }) => cost))),
  ]
  const free = columns - (digits + 3) - (STATE_COLUMNS + 2) - (timeColumns + 2) - (costColumns + 2) - 2
  const titleColumns = Math.min(
    widest(statuses.map(({ job }) => plain(job.title))),
    Math.max(8, Math.floor(free * 0.42)),
  )
  return cells.map(({ status, time, cost }, index) => {
    const isAsking =
      status.state !== "waiting" && Boolean(lookout.sessions.get(status.known?.sessionID ?? "")?.attention?.request)
    const [sign, style] = isAsking ? (["?", "yellow"] as const) : LOOKS[status.state]
    const title = pad(truncate(plain(status.job.title), titleColumns), titleColumns)
    const row = [
      `${paint(style, sign)} ${paint("dim", String(index + 1).padStart(digits))} ${status.state === "waiting" ? paint("dim", title) : title}`,
      paint(style, pad(isAsking ? "needs you" : status.state, STATE_COLUMNS)),
      time.padStart(timeColumns),
      cost.padStart(costColumns),
      paint(isAsking ? "yellow" : "dim", truncate(detailOf(status, scene), free - titleColumns)),
    ]
    return row.join("  ").trimEnd()
  })
}

function detailOf({ job, known, state, commit, reason }: JobStatus, { outline, lookout, ...scene }: Scene): string {
  if (state === "merged")
    return [commit?.slice(0, 7), (known?.attempts ?? 0) > 1 && `in ${known?.attempts} attempts`]
      .filter(Boolean)
      .join(" ")
  if (state === "blocked" || state === "failed") return plain(reason ?? "")
  if (state === "waiting") {
    const pause = known?.last.type === "paused" && known.last.pause
    return pause ? pauseText(pause) : afterText(awaitedBy(job, outline.jobs, scene.state), outline.jobs)
  }
  const { attention, plan } = lookout.sessions.get(known?.sessionID ?? "") ?? {}
  if (attention?.request || attention?.kind === "retrying") return spelledOutLine(attention.text)
  if (state === "checking") return spelledOutLine(lookout.commands.get(known?.sessionID ?? "") ?? "")
  const attempt = (known?.attempts ?? 0) > 1 && `attempt ${known?.attempts} of ${MOST_ATTEMPTS}`
  return [attempt, plan && `${plan.done}/${plan.total} ${plain(plan.current ?? "")}`.trim()].filter(Boolean).join(" · ")
}

function timeOf({ known, state }: JobStatus): string {
  if (!known) return ""
  return duration(known.ms + (state === "working" || state === "checking" ? Date.now() - known.last.at : 0))
}

/** Where the rows do not fit, those of jobs at work or in trouble stay, and then the ones that come next. */
function fitted(rows: string[], statuses: readonly JobStatus[], room: number): string[] {
  if (rows.length <= room) return rows
  const rank = (index: number) =>
    ["working", "checking", "failed", "blocked", "waiting", "merged"].indexOf(statuses[index]?.state ?? "")
  const shown = new Set([...rows.keys()].sort((a, b) => rank(a) - rank(b)).slice(0, room - 1))
  const hidden = groupBy(
    statuses.filter((_, index) => !shown.has(index)),
    ({ state }) => state,
  )
  const counts = Array.from(hidden, ([state, { length }]) => `${length} ${state}`)
  return [...rows.filter((_, index) => shown.has(index)), paint("dim", `  and ${counts.join(", ")}`)]
}
