// The checks that a person has set, or taken away, for a file's tasks without editing the file. They are kept beside
// the list of its sharers, so that they bind every session that opens it.

import { existsSync, readFileSync } from "node:fs"
import * as v from "valibot"
import { errorCode, fileError } from "../../common/errors.ts"
import { lockFile } from "../../common/lock.ts"
import { projectOf } from "../../common/project.ts"
import { formerRoots } from "../../common/whereabouts.ts"
import type { FileLink } from "../history/history.ts"
import { isSameWork, summaryKey } from "../model/same-work.ts"
import { byID, patched, type Task } from "../model/task.ts"
import { sharedStem } from "./members.ts"

const SharedCheckSchema = v.looseObject({
  /** The task is known by the id that its author wrote, or else by its words and its parent's. */
  id: v.optional(v.string()),
  summary: v.string(),
  parent: v.optional(v.string()),
  /** Among equal lines: how far it is below the nearest line with other words, and those words. */
  below: v.optional(v.string()),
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
    const name = said.ownIDs.has(id)
      ? { id }
      : { parent: inFile.get(task?.parent_id ?? "")?.summary, below: placeOf(id, said.tasks) }
    return task ? { ...name, summary: task.summary, ...change, inFile: task.check } : []
  })
  using lock = await lockFile(sharedChecksFile(link))
  await lock.replace(`${JSON.stringify([...all.filter((shared) => !replaced.has(shared)), ...added])}\n`)
}

/** The checks go with a file that is renamed. */
export async function carryChecks(from: FileLink, to: FileLink): Promise<void> {
  const checks = readSharedChecks(from)
  if (checks.length === 0) return
  using lock = await lockFile(sharedChecksFile(to))
  const isSame = (a: SharedCheck, b: SharedCheck) =>
    a.id === b.id && a.summary === b.summary && a.parent === b.parent && a.below === b.below
  const others = readSharedChecks(to).filter((other) => !checks.some((check) => isSame(check, other)))
  await lock.replace(`${JSON.stringify([...others, ...checks])}\n`)
}

/** By task id. */
function holdingFor({ tasks, ownIDs }: FileTasks, all: readonly SharedCheck[]): Map<string, SharedCheck> {
  const known = byID(all.length > 0 ? tasks : [])
  const holding = all.flatMap((shared) => {
    const words = summaryKey(shared.summary)
    const alike = shared.id ? [] : tasks.filter(({ summary }) => summaryKey(summary) === words)
    const named = shared.id && ownIDs.has(shared.id) ? known.get(shared.id) : undefined
    const found = named && isSameWork(named.summary, shared.summary) ? [named] : alike
    const siblings =
      found.length > 1 ? found.filter((each) => known.get(each.parent_id ?? "")?.summary === shared.parent) : found
    const task =
      siblings.length > 1
        ? (siblings.find(({ id }) => placeOf(id, tasks) === shared.below) ?? siblings[0])
        : siblings[0]
    return task && task.check === shared.inFile ? [[task.id, shared] as const] : []
  })
  return new Map(holding)
}

function placeOf(id: string, tasks: readonly Task[]): string {
  const index = tasks.findIndex((task) => task.id === id)
  const other = tasks.findLastIndex(({ summary }, above) => above < index && summary !== tasks[index]?.summary)
  return `${index - other} ${tasks[other]?.summary ?? ""}`
}

function readSharedChecks(link: FileLink, env?: NodeJS.ProcessEnv): SharedCheck[] {
  const own = sharedChecksFile(link, env)
  // Until they next change, they lie under the name that the project's folder had then.
  const former = existsSync(own) ? [] : formerRoots(projectOf(link.worktree), env)
  const file = former.map((root) => checksFileUnder(root, link.path, env)).find((each) => existsSync(each)) ?? own
  try {
    return v.parse(v.array(SharedCheckSchema), JSON.parse(readFileSync(file, "utf8")))
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) return []
    throw errorCode(error) ? fileError(`read ${file}`, error) : new Error(`${file} is damaged. Mend or delete it.`)
  }
}

function sharedChecksFile(link: FileLink, env?: NodeJS.ProcessEnv): string {
  return checksFileUnder(projectOf(link.worktree).root, link.path, env)
}

function checksFileUnder(root: string, path: string, env?: NodeJS.ProcessEnv): string {
  return `${sharedStem(root, path, env)}.checks.json`
}
