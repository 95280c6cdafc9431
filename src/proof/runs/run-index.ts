// The runs that bear on a site, in order and by what they are looked up by. All of a project's plans ask for the same.
import { groupBy } from "../../common/group-by.ts"
import { summaryKey } from "../../plan/model/same-work.ts"
import { inOrder, type Run, runKey, type Site } from "./run.ts"

export interface RunIndex {
  /** All of the project's, oldest first. */
  runs: readonly Run[]
  /** Those in the site's folder. */
  byCommand: ReadonlyMap<string, readonly Run[]>
  /** Those for the site's plan file, by `summaryKey`. Ids differ between sessions, so a run knows a task by its words. */
  inFile: ReadonlyMap<string, readonly { check: string; run: Run }[]>
}

interface Remembered {
  length: number
  keys: ReadonlySet<string>
  bySite: Map<string, RunIndex>
}

/** By a project's list of runs, which only grows. */
const remembered = new WeakMap<readonly Run[], Remembered>()

/** `filed` are those in a session's ledger. The project has them too, unless version 0.2 made them. */
export function indexRuns(ofProject: readonly Run[], filed: readonly Run[], site: Site): RunIndex {
  let known = remembered.get(ofProject)
  if (known?.length !== ofProject.length) {
    known = { length: ofProject.length, keys: new Set(ofProject.map(runKey)), bySite: new Map() }
    remembered.set(ofProject, known)
  }
  const { keys, bySite } = known
  if (!filed.every((run) => keys.has(runKey(run)))) return indexOf([...filed, ...ofProject], site)
  const name = JSON.stringify([site.folder, site.planFile])
  const index = bySite.get(name) ?? indexOf(ofProject, site)
  bySite.set(name, index)
  return index
}

function indexOf(all: readonly Run[], { folder, planFile }: Site): RunIndex {
  const runs = inOrder(all)
  const here = runs.filter((run) => run.folder === folder)
  const forFile = planFile ? here.filter((run) => run.planFile === planFile) : []
  const named = forFile.flatMap((run) => (run.tasks ?? []).map((task) => ({ ...task, run })))
  return {
    runs,
    byCommand: groupBy(here, ({ command }) => command),
    inFile: groupBy(named, ({ summary }) => summaryKey(summary)),
  }
}
