// Where a plan's checks run.
import { existsSync } from "node:fs"
import { type Project, projectOf } from "../common/project.ts"
import type { Ledger } from "../ledger/ledger.ts"
import type { Change } from "../plan/history/history.ts"
import { jobOf } from "../plan/history/job.ts"
import { linkOf } from "../plan/mirror/link.ts"
import { lastSite } from "./runs/ledger-runs.ts"
import type { Site } from "./runs/run.ts"

/** In the session's `directory`. If that is gone or not known, its ledger or its file tells where it was. */
export function siteOf(
  { changes, file }: { changes: readonly Change[]; file?: { path: string } },
  directory: string | undefined,
  ledger?: Ledger,
): Site {
  const link = linkOf(changes)
  const recorded = directory && existsSync(directory) ? undefined : ledger && lastSite(ledger)
  const { worktree, folder } = recorded ?? siteIn(projectOf(directory ?? link?.worktree ?? "."))
  return { worktree, folder, planFile: file?.path ?? link?.path ?? jobOf(changes)?.file }
}

export function siteIn({ worktree, subfolder }: Project): Site {
  return { worktree, folder: subfolder.replaceAll("\\", "/") }
}
