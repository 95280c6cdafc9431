import { ownIDs } from "../../plan/markdown/reading.ts"
import { warningText } from "../../plan/markdown/warnings.ts"
import { readMirror, stampOf } from "../../plan/mirror/disk.ts"
import { linkTo } from "../../plan/mirror/link.ts"
import { Peers } from "../../plan/mirror/peers.ts"
import { withSharedChecks } from "../../plan/mirror/shared-checks.ts"
import type { Plan } from "../../plan/plan.ts"
import { readPlan } from "../../plan/reader.ts"
import { withClaims } from "./mirror/claims.ts"

/** A Markdown file as a plan, with no session. `name` is its path from `directory`. */
export function readFilePlan(directory: string, name: string): Plan {
  const link = linkTo(directory, name)
  const { document } = readMirror(link)
  const file = {
    ...link,
    stamp: stampOf(link),
    ownIDs: ownIDs(document),
    taken: new Map(),
    warning: warningText(link.path, document.warnings),
  }
  return {
    tasks: withSharedChecks(document.tasks, { ...file, tasks: document.tasks }, link),
    revision: 0,
    changes: [],
    file,
  }
}

/** `readPlan`, with the tasks of a shared file that other sessions have taken. */
export function readPlanWithClaims(sessionID: string): Plan {
  return withClaims(readPlan(sessionID), new Peers(sessionID))
}
