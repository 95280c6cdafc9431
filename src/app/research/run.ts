// A `research_run` call: one whole experiment, from the snapshot of its code to its verdict.
import { codeID } from "../../common/code/id.ts"
import { messageOf, Refusal } from "../../common/errors.ts"
import { type RunCall, readRun } from "../../research/input/read-run.ts"
import { type Code, keepCode, limitWarnings, readCode } from "../../research/journal/code.ts"
import { type AgentEvent, type Goal, goalEvent } from "../../research/journal/event.ts"
import { goalOf } from "../../research/notebook/notebook.ts"
import { resolve, withKnownKeys } from "../../research/notebook/resolve.ts"
import { summarize } from "../../research/output/measurement.ts"
import { goalText, joined, pairs } from "../../research/present/phrases.ts"
import { outputEnd, runResult, runVerdict, unknownCodeWarning } from "../../research/present/run-answer.ts"
import type { Execution } from "../commands/execution.ts"
import type { Call } from "../tools/tool.ts"
import { measure } from "./measure.ts"
import type { Aftermath } from "./outputs.ts"
import type { Research } from "./research.ts"
import { takeRuns } from "./seen-runs.ts"

const MOST_FILES_LOGGED = 20

export async function runExperiment(research: Research, input: unknown, call: Call): Promise<string> {
  const run = readRun(input)
  const { project } = research
  const outputs = await research.outputs()
  await call.waitForEarlierCalls?.()
  const seen = call.seen && takeRuns(await call.seen(run.command), await codeID(project), run)
  if (!seen && !call.execute) throw new Refusal("This agent may not run commands. Log results with research_log.")

  const [code, before] = await Promise.all([readCode(project), seen?.[0]?.before ?? codeID(project)])
  const record = new RunRecord(research, call.sessionID, run, code)
  const goal = await record.goal()
  const { runs, failure, shown, made } = await measure(
    seen ?? executions(call, run, () => record.start()),
    run,
    goal,
  ).catch(async (error) => {
    await record.interrupt()
    throw error
  })

  const result = { status: failure ? "failure" : "success", summary: failure, ...summarize(runs) }
  const after = made.at(-1)?.after ?? (await codeID(project))
  const disturbed = made.some((execution) => execution.disturbed)
  const aftermath =
    before && after ? await outputs.after({ command: run.command, before, after, disturbed }) : undefined
  const verdict = await record.end(result, aftermath).catch((error) => {
    throw new Error(`${messageOf(error)} The run is not logged. It gave ${pairs(result.metrics ?? {})}.`)
  })
  return joined("\n", outputEnd(shown.output, shown.truncated ? shown.outputFile : undefined, !failure), verdict)
}

async function* executions(
  { execute }: Call,
  { command, repeat, timeout }: RunCall,
  onStart: () => void,
): AsyncIterable<Execution> {
  for (let done = 0; execute && done < repeat; done++) yield execute(command, { timeout, onStart })
}

function codeFields(snapshot: string | undefined, aftermath: Aftermath | undefined): Partial<AgentEvent> {
  const { wrote = [], edited = [], codeID } = aftermath ?? {}
  const listed = (paths: string[]) => (paths.length > 0 ? paths.slice(0, MOST_FILES_LOGGED) : undefined)
  const code = edited.length > 0 ? { edited: listed(edited), start_snapshot: snapshot } : { snapshot, code_id: codeID }
  return { ...code, wrote: listed(wrote) }
}

interface Started {
  id?: string
  snapshot?: string
  warnings: string[]
}

/** One run's events in the journal. Nothing is written until its command runs, so one that is denied leaves no trace. */
class RunRecord {
  private started?: Promise<Started>

  constructor(
    private readonly research: Research,
    private readonly sessionID: string,
    private readonly run: RunCall,
    private readonly code: Code,
  ) {}

  /** The goal that the run is judged by. */
  goal(): Promise<Goal | undefined> {
    const { research, sessionID, run } = this
    return research.inTurn((builder) =>
      run.goal ? withKnownKeys(builder, run.goal) : goalOf(builder.notebook, sessionID),
    )
  }

  /** Only the first call does anything. Its faults surface in `end`. */
  start(): void {
    this.started ??= this.saveStart()
    this.started.catch(() => {})
  }

  async end(result: Partial<AgentEvent>, aftermath?: Aftermath): Promise<string> {
    const { research, sessionID, code } = this
    this.started ??= this.saveStart()
    const { id, snapshot, warnings } = await this.started
    const end: AgentEvent = {
      type: "experiment_end",
      experiment_id: id,
      ...result,
      measured: true,
      ...codeFields(snapshot, aftermath),
      ...code.checkout,
    }
    return research.inTurn(async (before) => {
      const after = await research.save(before, sessionID, end)
      const declined = research.declined(after)
      return joined(
        " ",
        declined ? runResult(end) : runVerdict(after, sessionID, end),
        declined,
        unknownCodeWarning(end),
        ...warnings,
      )
    })
  }

  /** The host's own error must reach the host, so one of ours is dropped. */
  async interrupt(): Promise<void> {
    if (this.started) await this.end({ status: "partial", summary: "it was interrupted" }).catch(() => {})
  }

  private async saveStart(): Promise<Started> {
    const { research, sessionID, code } = this
    const { name, command, params, approach_id, goal } = this.run
    const { event, warnings } = await research.inTurn(async (before) => {
      let builder = before
      const { notebook } = builder
      const wanted = goal && withKnownKeys(builder, goal)
      const followed = notebook.sessions.get(sessionID)?.goalKey && goalOf(notebook, sessionID)
      if (wanted && !(followed && goalText(followed) === goalText(wanted))) {
        builder = await research.save(builder, sessionID, goalEvent(wanted, false))
      }
      const resolved = resolve(builder, sessionID, { type: "experiment_start", name, command, params, approach_id })
      await research.save(builder, sessionID, resolved.event)
      return resolved
    })
    const { snapshot, fault } = await keepCode(research.project, code, name)
    return {
      id: event.id,
      snapshot,
      warnings: [...warnings, ...(fault ? [`Warning: its code was not kept. ${fault}`] : limitWarnings(code))],
    }
  }
}
