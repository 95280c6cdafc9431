// Pieces OpenCode 2's events together into steps, for the ledger.
import QuickLRU from "quick-lru"
import type { App } from "../../app/app.ts"
import { StepRecorder } from "../../app/work/step-recorder.ts"
import { type ObservedCall, type ObservedStep, type TokenCounts, totalTokens } from "../../ledger/observed.ts"
import type { Sessions } from "./sessions.ts"
import type { EventOf, Follower } from "./subscription.ts"

const MOST_RUNNING = 256
const STEP_EVENTS = [
  "session.step.started",
  "session.step.ended",
  "session.step.failed",
  "session.compaction.started",
  "session.compaction.ended",
  "session.compaction.failed",
  "session.tool.input.started",
  "session.tool.called",
  "session.tool.progress",
  "session.tool.success",
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
] as const

export function recordSteps(app: App, sessions: Sessions): Follower {
  const recorder = new StepRecorder(app)
  const running = new QuickLRU<string, ObservedStep>({ maxSize: MOST_RUNNING })

  function start(sessionID: string, known: Pick<ObservedStep, "place" | "startedAt" | "snapshots">): ObservedStep {
    const step = { sessionID, cost: 0, tokens: 0, calls: [], changed: [], ...known }
    running.set(sessionID, step)
    recorder.started(step)
    return step
  }

  function end(step: ObservedStep | undefined, { cost = 0, tokens }: { cost?: number; tokens?: TokenCounts }): void {
    if (!step) return
    running.delete(step.sessionID)
    recorder.ended(Object.assign(step, { cost, tokens: totalTokens(tokens) }))
  }

  function record(event: EventOf<typeof STEP_EVENTS>): void {
    const { type, data, created } = event
    const { sessionID } = data
    const step = running.get(sessionID)
    const seq = "durable" in event ? event.durable.seq : undefined
    // Some providers give every call the same id.
    const update = (id: string, isOpen: (call: ObservedCall) => boolean, fields: Partial<ObservedCall>) =>
      Object.assign(step?.calls.find((call) => call.id === id && isOpen(call)) ?? {}, fields)
    switch (type) {
      case "session.step.started": {
        const place = { message: data.assistantMessageID, seq }
        return void start(sessionID, { place, startedAt: data.started ?? created, snapshots: { start: data.snapshot } })
      }
      case "session.compaction.started":
        return void start(sessionID, { place: { message: event.id, seq }, startedAt: created, snapshots: {} })
      case "session.tool.input.started":
        return void step?.calls.push({ id: data.id, tool: data.name })
      case "session.tool.called":
        return void update(data.id, ({ input }) => !input, { input: data.input })
      case "session.tool.progress":
        return void update(data.id, ({ completed }) => !completed, { metadata: data.metadata })
      case "session.tool.success":
        return void update(data.id, ({ completed }) => !completed, { metadata: data.metadata, completed: true })
      case "session.step.ended":
      case "session.step.failed": {
        // A step outlives a reload of the plugin. Its calls are then unknown, and so any of them may have changed files.
        const place = { message: data.assistantMessageID, seq }
        const ended = step ?? start(sessionID, { place, startedAt: created, snapshots: {} })
        if (!step) ended.calls.push({ id: "", tool: "unknown" })
        ended.snapshots.end = data.snapshot
        ended.changed = data.files ?? []
        return void end(ended, data)
      }
      case "session.execution.succeeded":
      case "session.execution.failed":
      case "session.execution.interrupted":
        return void recorder.turnEnded(sessionID)
      default:
        return void end(step, data)
    }
  }

  let recording: Promise<unknown> = Promise.resolve()
  function take(event: EventOf<typeof STEP_EVENTS>): void {
    const recordIfOwned = async () => (await sessions.owns(event.data.sessionID, event.location)) && record(event)
    recording = recording.then(() => app.attempt("record a step", recordIfOwned))
  }
  return { types: STEP_EVENTS, take }
}
