// Makes the ledger's entry for a step.
import { clip } from "../common/words.ts"
import { onlyMerges } from "./merge-command.ts"
import {
  commandOf,
  editedFiles,
  exitOf,
  mayChangeAnyFile,
  type ObservedCall,
  type ObservedStep,
  type Paths,
} from "./observed.ts"
import type { Step } from "./steps.ts"

const LONGEST_COMMAND = 200

/** For each call of a step, the keys of the tasks that it may have worked for. */
type Owners = readonly (readonly string[])[]

interface Circumstances {
  endedAt: number
  seconds: number
  paths: Paths
  /** The keys of the tasks that share its cost. */
  tasks?: readonly string[]
  owners?: Owners
  /** Changed meanwhile, but by no command of the step: by a subagent, another session, a merge or a tick. */
  othersFiles?: ReadonlySet<string>
  /** Another session may as well have changed these. */
  contested?: ReadonlySet<string>
}

export function stepEntry(step: ObservedStep, circumstances: Circumstances): Step {
  const { endedAt, seconds, tasks = [], owners = [] } = circumstances
  const { place, cost, tokens, calls } = step
  const { start, end } = step.snapshots
  return {
    type: "step",
    at: new Date(endedAt).toISOString(),
    place: { ...place },
    message: place.message,
    cost,
    tokens,
    seconds,
    tasks: [...tasks],
    files: filesOf(step, circumstances),
    commands: commandsOf(calls, owners),
    ...(start || end ? { snapshots: { start, end } } : calls.some(mayChangeAnyFile) && { unseenChanges: true }),
  }
}

/**
 * The files that the step changed, each with its candidates. Snapshots also hold what a person or another session did
 * meanwhile, so they count only where a call may have made the change.
 */
function filesOf(
  { calls, changed }: ObservedStep,
  { owners = [], paths, othersFiles, contested }: Circumstances,
): Step["files"] {
  const ownersAt = (index: number) => [...(owners[index] ?? [])]
  const edited = calls.flatMap((call, index) =>
    editedFiles(call).map((path) => ({ path: paths.ofEdited(path), tasks: ownersAt(index) })),
  )
  const mayBeAuthor = (call: ObservedCall) => mayChangeAnyFile(call) && !onlyMerges(commandOf(call) ?? "")
  const suspects = calls.flatMap((call, index) => (mayBeAuthor(call) ? [ownersAt(index)] : []))
  const explained = new Set(edited.map(({ path }) => path))
  const tasks = [...new Set(suspects.flat())]
  const others = (suspects.length > 0 ? changed : []).map((path) => paths.ofChanged(path))
  return [
    ...edited,
    ...others
      .filter((path) => !explained.has(path) && !othersFiles?.has(path))
      .map((path) => ({ path, tasks, ...(contested?.has(path) && { contested: true }) })),
  ]
}

/** The step's commands that came to an end, but only the last for the same tasks. */
function commandsOf(calls: readonly ObservedCall[], owners: Owners): Step["commands"] {
  const ended = calls.flatMap((call, index) => {
    const [command, exit, tasks = []] = [commandOf(call), exitOf(call), owners[index]]
    return command && exit !== undefined ? { command: clip(command, LONGEST_COMMAND), exit, tasks: [...tasks] } : []
  })
  return ended.filter(({ tasks }, index) => ended.findLastIndex((other) => `${other.tasks}` === `${tasks}`) === index)
}
