// Builds a notebook from journal entries, oldest first, and finds its items by id.
import {
  type AgentEvent,
  type ApproachStatus,
  type Goal,
  goalIn,
  type JournalEntry,
  type Stamp,
} from "../journal/event.ts"
import { Experiments } from "./experiments.ts"
import { IdIndex } from "./id-index.ts"
import { Metrics } from "./metrics.ts"
import {
  type Approach,
  type Blocker,
  type Direction,
  emptyNotebook,
  type Focus,
  type Hypothesis,
  isWithin,
} from "./notebook.ts"

export class NotebookBuilder {
  readonly notebook = emptyNotebook()
  readonly metrics = new Metrics(this.notebook.metrics)
  readonly approaches: IdIndex<Approach>
  readonly hypotheses: IdIndex<Hypothesis>
  readonly blockers: IdIndex<Blocker>
  readonly experiments: Experiments
  /** The sessions that have started and not ended. */
  readonly open = new Set<string>()

  /** `idTag` goes into each fresh id. A builder that has not seen all journals needs one, to avoid their ids. */
  constructor(idTag = "") {
    const { notebook } = this
    this.approaches = new IdIndex(`A${idTag}`, notebook.approaches)
    this.hypotheses = new IdIndex(`H${idTag}`, notebook.hypotheses)
    this.blockers = new IdIndex(`B${idTag}`, notebook.blockers)
    this.experiments = new Experiments(`E${idTag}`, notebook, this.metrics)
  }

  take({ event, line, session_id, ts }: JournalEntry): void {
    if (isAgentEvent(event)) {
      this.focus({ session_id, ts })
      // Only lines that others wrote lack an id.
      this.apply(event, { session_id, ts }, `line-${line}`)
      return
    }
    // A start without an end before it: the host died, and took the running experiments with it.
    this.experiments.abandon(session_id)
    if (event.type === "session_start") this.open.add(session_id)
    else this.open.delete(session_id)
  }

  /** The item that an event is about, if it has been logged before. */
  subject(sessionID: string, event: AgentEvent): Approach | Hypothesis | Blocker | undefined {
    if (event.type === "approach") return this.known(this.approaches, sessionID, event.id, event.title)
    if (event.type === "hypothesis") return this.known(this.hypotheses, sessionID, event.id, event.text)
    return event.type === "blocker" ? this.known(this.blockers, sessionID, event.id, event.title) : undefined
  }

  /** The blocker that a resolution means when it names none: the only open one, of the session if it has any. */
  soleBlocker(sessionID: string): Blocker | undefined {
    const open = this.notebook.blockers.filter(({ status }) => status === "open")
    const own = open.filter(({ session_id }) => session_id === sessionID)
    const candidates = own.length ? own : open
    return candidates.length === 1 ? candidates[0] : undefined
  }

  private apply(event: AgentEvent, stamp: Stamp, spareID: string): void {
    const { session_id } = stamp
    const hypothesis = this.hypotheses.find(session_id, event.hypothesis_id)
    const approach = this.approaches.find(session_id, event.approach_id) ?? hypothesis?.approach
    const { type, id = spareID, text, evidence, question, choice, alternatives, reasoning } = event
    this.focus(stamp, approach)
    const goal = goalIn(event)
    if (goal) this.setGoal(goal, stamp, event.new_series === true)
    else if (type === "approach") this.approach(event, stamp, id)
    else if (type === "hypothesis") this.hypothesis(event, stamp, id, approach)
    else if (type === "experiment_start") this.experiments.start(event, stamp, id, { approach, hypothesis })
    else if (type === "experiment_end") this.experiments.end(event, stamp, id, { approach, hypothesis })
    else if (type === "metric") this.metric(event, stamp, approach)
    else if (type === "decision") this.notebook.decisions.push({ ...stamp, question, choice, alternatives, reasoning })
    else if (type === "insight") this.notebook.insights.push({ ...stamp, text: text ?? "", evidence })
    else if (type === "direction") this.pivot(event, stamp)
    else if (type === "blocker") this.block(event, stamp, id)
    else this.unblock(event, stamp, id)
  }

  /** Another session's item is meant only if the event gives no other wording for it. */
  private known<Kind extends Approach | Hypothesis | Blocker>(
    index: IdIndex<Kind>,
    sessionID: string,
    id: string | undefined,
    wording: string | undefined,
  ): Kind | undefined {
    const item = index.find(sessionID, id)
    if (!item || item.session_id === sessionID || wording === undefined) return item
    return wording === ("title" in item ? item.title : item.text) ? item : undefined
  }

  /** Notes that the session has logged something, and on which approach. */
  private focus({ session_id, ts }: Stamp, approach?: Approach): Focus {
    const { sessions } = this.notebook
    const focus = sessions.get(session_id) ?? { approaches: new Set(), latest: ts }
    focus.latest = ts
    sessions.delete(session_id)
    sessions.set(session_id, focus)
    if (approach) {
      focus.approaches.delete(approach)
      focus.approaches.add(approach)
    }
    return focus
  }

  private setGoal(goal: Goal, stamp: Stamp, newSeries: boolean): void {
    this.notebook.goal = goal
    this.metrics.setGoal(goal, newSeries)
    this.metrics.declare(goal.metric, { better: goal.better })
    this.focus(stamp).goalKey = goal.metric
  }

  private metric(event: AgentEvent, stamp: Stamp, approach: Approach | undefined): void {
    const { key = "", value, unit, better } = event
    if (value !== undefined && !this.experiments.addValue(stamp.session_id, event, { value, unit })) {
      const placed = this.metrics.place(key, { value, unit })
      placed.metric.addReading({ ...stamp, value: placed.value, approach })
    }
    this.metrics.declare(key, value === undefined ? { better, unit } : { better })
  }

  private approach(event: AgentEvent, stamp: Stamp, id: string): void {
    const approach =
      this.known(this.approaches, stamp.session_id, id, event.title) ??
      this.approaches.add({ id, ...stamp, title: id, status: "active" })
    approach.title = event.title ?? approach.title
    approach.description = event.description ?? approach.description
    approach.status = (event.status as ApproachStatus | undefined) ?? approach.status
    if (event.status === "active") approach.left = undefined
    const parent = this.approaches.find(stamp.session_id, event.parent_id)
    if (parent && !isWithin(parent, approach)) approach.parent = parent
    this.focus(stamp, approach)
  }

  private hypothesis(event: AgentEvent, stamp: Stamp, id: string, approach: Approach | undefined): void {
    const hypothesis =
      this.known(this.hypotheses, stamp.session_id, id, event.text) ?? this.hypotheses.add({ id, ...stamp, text: id })
    hypothesis.text = event.text ?? hypothesis.text
    hypothesis.status = event.status ?? hypothesis.status
    hypothesis.approach = approach ?? hypothesis.approach
  }

  private pivot(event: AgentEvent, stamp: Stamp): void {
    const { reason, from_approach_id, to_approach_id } = event
    const source = this.approaches.find(stamp.session_id, from_approach_id)
    const target = this.approaches.find(stamp.session_id, to_approach_id)
    const from = event.from ?? source?.title ?? from_approach_id
    const to = event.to ?? target?.title ?? to_approach_id
    const direction: Direction = { ...stamp, from, to, reason, from_approach_id, to_approach_id }
    this.notebook.directions.push(direction)
    if (source) source.left = direction
    if (target) target.left = undefined
    this.focus(stamp, target)
  }

  private block(event: AgentEvent, stamp: Stamp, id: string): void {
    const blocker =
      this.known(this.blockers, stamp.session_id, id, event.title) ??
      this.blockers.add({ id, ...stamp, title: event.description ?? id, status: "open" })
    blocker.title = event.title ?? blocker.title
    blocker.description = event.description ?? blocker.description
    blocker.severity = event.severity ?? blocker.severity
    blocker.status = "open"
  }

  private unblock({ blocker_id, fix, impact }: AgentEvent, stamp: Stamp, spareID: string): void {
    const id = blocker_id ?? spareID
    const blocker =
      (blocker_id ? this.blockers.find(stamp.session_id, id) : this.soleBlocker(stamp.session_id)) ??
      this.blockers.add({ id, ...stamp, title: id, status: "resolved" })
    blocker.status = "resolved"
    blocker.fix = fix ?? blocker.fix
    blocker.impact = impact ?? blocker.impact
  }
}

function isAgentEvent(event: JournalEntry["event"]): event is AgentEvent {
  return event.type !== "session_start" && event.type !== "session_end"
}
