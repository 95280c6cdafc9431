// The sessions that have opened one path in a project, in any of its worktrees. The list's lock is also what each of
// them holds while it changes its plan, so that no two pick the same task.

import { join } from "node:path"
import * as v from "valibot"
import { digestOf } from "../../common/digest.ts"
import { namesIn } from "../../common/files.ts"
import { projectOf } from "../../common/project.ts"
import { readRecord } from "../../common/records.ts"
import type { FileLink } from "../history/history.ts"
import { planFolder } from "../paths.ts"

const MemberSchema = v.looseObject({ sessionID: v.string(), worktree: v.string(), title: v.optional(v.string()) })

export type Member = v.InferOutput<typeof MemberSchema>

export function membersFile({ worktree, path }: FileLink, env?: NodeJS.ProcessEnv): string {
  return `${sharedStem(projectOf(worktree).root, path, env)}.json`
}

/** The start of the paths of what the sessions on one file share. `root` is the project's. */
export function sharedStem(root: string, path: string, env?: NodeJS.ProcessEnv): string {
  return join(planFolder(env), "shared", digestOf(`${root}\0${path}`, 32))
}

export function readMembers(link: FileLink, env?: NodeJS.ProcessEnv): Member[] {
  return readList(membersFile(link, env))
}

/** The ids of the sessions that have opened any file in this worktree. */
export function membersIn(worktree: string): Set<string> {
  const folder = join(planFolder(), "shared")
  const members = namesIn(folder).flatMap((name) => (/^\w+\.json$/.test(name) ? readList(join(folder, name)) : []))
  return new Set(members.flatMap((member) => (member.worktree === worktree ? member.sessionID : [])))
}

/** A list that is missing or damaged is empty: each session adds itself again when its plan is next used. */
function readList(file: string): Member[] {
  return readRecord(file, v.array(MemberSchema)) ?? []
}
