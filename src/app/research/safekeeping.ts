// Keeps a project's research safe while the plugin runs: the journals from git, and secrets out of old snapshots.

import { existsSync } from "node:fs"
import { takeSecretsFromSnapshots } from "../../common/code/old-snapshots.ts"
import type { Project } from "../../common/project.ts"
import { watchFolder } from "../../common/watch.ts"
import { gatherJournals, linkedWorktrees } from "../../research/journal/gather.ts"
import { journalFolder, journalFolders, notebookDirectory } from "../../research/journal/paths.ts"
import { keepJournals } from "../../research/journal/spares.ts"
import { LiveNotebook } from "../../research/notebook/live.ts"
import type { Attempt } from "../attempt.ts"
import type { Events } from "../events.ts"

/** Long enough for a git command to end. */
const SETTLE_MS = 500

/** What this process has searched. The host runs the plugin once for each directory of a project. */
const searched = new Set<string>()
const isNew = (path: string): boolean => !searched.has(path) && Boolean(searched.add(path))

/** Returns the function that stops it. */
export function keepResearchSafe(project: Project, events: Events, attempt: Attempt): () => void {
  const { git } = project
  if (!git) return () => {}
  const live = LiveNotebook.of(project)
  const keep = () => void attempt("keep the journals safe", () => live.inTurn(() => keepJournals(project)))
  const gather = (worktrees: string[]) => {
    for (const worktree of worktrees) {
      void attempt("save a worktree's journals", () => live.inTurn(() => gatherJournals(project, worktree)))
    }
  }

  keep()
  gather(linkedWorktrees(project).filter(isNew))
  if (isNew(git.shared)) void attempt("take secrets out of old snapshots", () => takeSecretsFromSnapshots(project))
  events.on("session.changed", ({ state }) => {
    if (state !== "idle") return
    const folders = journalFolders(project).slice(1)
    gather(linkedWorktrees(project).filter((top) => isNew(top) || folders.some((folder) => folder.startsWith(top))))
  })

  let timer: NodeJS.Timeout | undefined
  const stop = watchFolder(journalFolder(notebookDirectory(project)), () => {
    clearTimeout(timer)
    timer = setTimeout(() => existsSync(git.shared) && keep(), SETTLE_MS).unref()
  })
  return () => {
    clearTimeout(timer)
    stop()
  }
}
