import type { Move } from "../../ledger/head-moves.ts"
import type { ObservedStep } from "../../ledger/observed.ts"
import type { Step } from "../../ledger/steps.ts"
import type { Stopwatch } from "../../ledger/stopwatch.ts"
import { WorkLog } from "../../ledger/work-log.ts"
import { linkOf } from "../../plan/mirror/link.ts"
import type { Plans } from "../plans/plans.ts"

/** What the recorder of steps remembers of one session. */
export class Tracked {
  /** Set for a subagent. */
  parent?: Tracked
  /** Of its latest step. */
  place?: Step["place"]
  running?: RunningStep
  /** For a person's answer, or for a provider that has refused a request. */
  waits = false
  /** Steps that are not written yet, as a session gets no files before it has a plan. */
  held: Step[] = []
  /** This turn's latest steps, if they were for no task. */
  forNoTask: Step[] = []
  /** As of the last `lineNow`, like `planPath`. */
  log = WorkLog.of([])
  /** Of the Markdown file that its plan mirrors. */
  planPath?: string

  constructor(
    readonly id: string,
    private readonly plans: Pick<Plans, "changes">,
  ) {}

  /** Itself and the sessions above it, with their plans as they are now. */
  lineNow(): Tracked[] {
    const line = [this, ...this.ancestors()]
    for (const each of line) {
      const changes = this.plans.changes(each.id)
      each.log = WorkLog.of(changes, each.log)
      each.planPath = linkOf(changes)?.path
    }
    return line
  }

  /** The sessions above it, nearest first. */
  ancestors(): Tracked[] {
    return this.parent ? [this.parent, ...this.parent.ancestors()] : []
  }
}

export interface RunningStep {
  step: ObservedStep
  stopwatch: Stopwatch
  /** The host's database does not know for how long. */
  hasWaited: boolean
  /** How many phases each plan had when the step began: its session's, and those of the sessions above. */
  phasesSeen: Map<Tracked, number>
  subagentFiles: Set<string>
  headMoves(): Move[] | undefined
  /** OpenCode 1 tells of an interrupted turn's end before that of its step. */
  endsTurn?: boolean
}
