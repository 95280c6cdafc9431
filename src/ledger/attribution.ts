// Decides which tasks a step, and each call in it, worked for. Tasks are named by their keys.
import { nodesIn, parseShell, wordsOf } from "../common/shell.ts"
import { kindOf } from "../common/tool-kinds.ts"
import { isPlanTool } from "../plan/present/notes.ts"
import { commandOf, type ObservedCall } from "./observed.ts"
import type { Phase, StartedNext } from "./work-log.ts"

/** A bare `cat` passes on a commit's message. */
const HANDING_IN = /^(?:git (?:-[cC] \S+ )*(?:add|commit|push|status|log|diff|show)\b|cd |cat$)/

/** The plan's work over the time of one step. */
export interface Work {
  /** In progress when the step began. */
  before: readonly string[]
  during: readonly Phase[]
}

/** `seen` is how many phases there were when the step was first heard of, which may be after its first calls. */
export function workDuring(phases: readonly Phase[], seen: number, message: string): Work {
  let start = Math.min(seen, phases.length)
  while (phases[start - 1]?.place?.message === message) start--
  const later = phases.slice(start)
  // The end of a step, too, may be heard of late.
  const end = later.findIndex(({ place }) => place && place.message !== message)
  return { before: phases[start - 1]?.inProgress ?? [], during: end < 0 ? later : later.slice(0, end) }
}

/** The tasks that were in progress during the step, or that it finished. They share its cost. */
export function tasksOf({ before, during }: Work): string[] {
  return [...new Set([...before, ...during.flatMap(({ inProgress, finished }) => [...finished, ...inProgress])])]
}

/**
 * For each call, the tasks that it may have worked for. The host runs a message's calls at once, but the model means
 * them in order: what comes before a `done` belongs to the finished task, and what comes after it to the next.
 */
export function ownersOfCalls(calls: readonly ObservedCall[], work: Work): (readonly string[])[] {
  const phases = phasesOfCalls(calls, work.during)
  if (!phases) return calls.map(() => tasksOf(work))

  let inProgress = work.before
  return calls.map((_, index) => {
    inProgress = phases[index]?.inProgress ?? inProgress
    const next = phases.findIndex(
      (phase, at) => at > index && phase && (phase.finished.length > 0 || stops(phase, inProgress)),
    )
    const nextWork = calls.findIndex((call, at) => at > next && !isPlanTool(call.tool))
    // Between two `done`s in a row, nothing tells which task the earlier work was for.
    const closing = next < 0 ? [] : phases.slice(next, nextWork < 0 ? undefined : nextWork)
    const finished = closing.flatMap((phase) => phase?.finished ?? [])
    const startedLater = phases.find((phase, at) => at > index && phase?.inProgress.length)?.inProgress ?? []
    // A person's edit in mid-step is made by no call.
    const byPerson = work.during.filter(({ place }) => !place).flatMap((phase) => phase.inProgress)
    return [finished, inProgress, startedLater, byPerson].find((tasks) => tasks.length > 0) ?? []
  })
}

/** Whether a call of the message did something on the task that Logbook had started, or named it to the plan. */
export function begins(
  started: StartedNext,
  message: string,
  calls: readonly ObservedCall[],
  owners: readonly (readonly string[])[],
): boolean {
  return calls.some((call, index) => {
    const { id, tool, input } = call
    // A task with subtasks owns no call.
    const isForIt = owners[index]?.includes(started.key) || owners[index]?.length === 0
    if (!isPlanTool(tool)) return kindOf(tool) !== "ask" && isForIt && !handsIn(commandOf(call))
    const isStarter = id === started.call && message === started.place?.message
    return (
      !isStarter &&
      JSON.stringify(input ?? {})
        .split(/[^\w.-]+/)
        .includes(started.id)
    )
  })
}

/** An agent that commits after its last `done` has not begun the next task. */
function handsIn(command: string | undefined): boolean {
  const script = command?.includes("git") ? parseShell(command) : undefined
  const parts = script
    ? nodesIn(script).flatMap((node) => (node.type === "Command" ? wordsOf(node).join(" ") : []))
    : []
  return parts.length > 0 && parts.every((part) => HANDING_IN.test(part))
}

function stops(phase: Phase, tasks: readonly string[]): boolean {
  return tasks.some((task) => !phase.inProgress.includes(task))
}

/** For each call, the phase that it began. Undefined if calls share an id and not each of them changed the plan. */
function phasesOfCalls(calls: readonly ObservedCall[], during: readonly Phase[]): (Phase | undefined)[] | undefined {
  const planCalls = calls.filter(({ tool }) => isPlanTool(tool))
  const phases = new Map<ObservedCall, Phase | undefined>()
  for (const call of planCalls) {
    const namesakes = planCalls.filter(({ id }) => id === call.id)
    const made = during.filter((phase) => phase.call === call.id)
    const last = made.at(-1)
    if (!last) continue
    if (namesakes.length === 1) phases.set(call, { ...last, finished: made.flatMap(({ finished }) => finished) })
    else if (namesakes.length === made.length) phases.set(call, made[namesakes.indexOf(call)])
    else return undefined
  }
  return calls.map((call) => phases.get(call))
}
