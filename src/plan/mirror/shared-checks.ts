// The checks that a person has set, or taken away, for a file's tasks without editing the file. They are kept beside
// the list of its sharers, so that they bind every session that opens it.
import { readFileSync } from "node:fs"
import * as v from "valibot"
import { errorCode, fileError } from "../../common/errors.ts"
import { lockFile } from "../../common/lock.ts"
import type { FileLink } from "../history/history.ts"
import { isSameWork, summaryKey } from "../model/same-work.ts"
import { byID, patched, type Task } from "../model/task.ts"
import { membersFile } from "./members.ts"

const SharedCheckSchema = v.looseObject({
  /** The task is known by the id that its author wrote, or else by its words and its parent's. */
  id: v.optional(v.string()),
  summary: v.string(),
  parent: v.optional(v.string()),
  check: v.string(),
  /** The person has taken that check away. */
  removed: v.optional(v.boolean()),
  /** The file's own check at that time. Once the file changes it, the file has the word again. */
  inFile: v.optional(v.string()),
})

type SharedCheck = v.InferOutput<typeof SharedCheckSchema>

/** A file's tasks under a plan's ids, with the ids that its author wrote. */
export interface FileTasks {
  tasks: readonly Task[]
  ownIDs: ReadonlySet<string>
}

export interface CheckChange {
  id: string
  check: string
  removed?: boolean
}

export function withSharedChecks(tasks: Task[], said: FileTasks, link: FileLink, env?: NodeJS.ProcessEnv): Task[] {
  const holding = holdingFor(said, readSharedChecks(link, env))
  return tasks.map((task) => {
    const shared = holding.get(task.id)
    if (!shared || (shared.removed && task.check !== shared.check)) return task
    return patched(task, { id: task.id, check: shared.removed ? null : shared.check })
  })
}

/** Writes nothing if the file, with what is shared already, says the same. */
export async function shareChecks(link: FileLink, said: FileTasks, changes: readonly CheckChange[]): Promise<void> {
  const all = readSharedChecks(link)
  const [holding, inFile] = [holdingFor(said, all), byID(said.tasks)]
  const news = changes.filter(({ id, check, removed }) => {
    const shared = holding.get(id)
    const present = shared ? (shared.removed ? undefined : shared.check) : inFile.get(id)?.check
    return present !== (removed ? undefined : check)
  })
  if (news.length === 0) return
  const replaced = new Set(news.map(({ id }) => holding.get(id)))
  const added = news.flatMap(({ id, ...change }): SharedCheck | [] => {
    const task = inFile.get(id)
    const name = said.ownIDs.has(id) ? { id } : { parent: inFile.get(task?.parent_id ?? "")?.summary }
    return task ? { ...name, summary: task.summary, ...change, inFile: task.check } : []
  })
  using lock = await lockFile(sharedChecksFile(link))
  await lock.replace(`${JSON.stringify([...all.filter((shared) => !replaced.has(shared)), ...added])}\n`)
}

/** By task id. */
function holdingFor({ tasks, ownIDs }: FileTasks, all: readonly SharedCheck[]): Map<string, SharedCheck> {
  const known = byID(all.length > 0 ? tasks : [])
  const holding = all.flatMap((shared) => {
    const words = summaryKey(shared.summary)
    const alike = shared.id ? [] : tasks.filter(({ summary }) => summaryKey(summary) === words)
    const named = shared.id && ownIDs.has(shared.id) ? known.get(shared.id) : undefined
    const found = named && isSameWork(named.summary, shared.summary) ? [named] : alike
    const task =
      found.length > 1 ? found.find((each) => known.get(each.parent_id ?? "")?.summary === shared.parent) : found[0]
    return task && task.check === shared.inFile ? [[task.id, shared] as const] : []
  })
  return new Map(holding)
}

function readSharedChecks(link: FileLink, env?: NodeJS.ProcessEnv): SharedCheck[] {
  const file = sharedChecksFile(link, env)
  try {
    return v.parse(v.array(SharedCheckSchema), JSON.parse(readFileSync(file, "utf8")))
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) return []
    throw errorCode(error) ? fileError(`read ${file}`, error) : new Error(`${file} is damaged. Mend or delete it.`)
  }
}

function sharedChecksFile(link: FileLink, env?: NodeJS.ProcessEnv): string {
  return membersFile(link, env).replace(/\.json$/, ".checks.json")
}
