// How a plan's tasks stand on the code that there is now. Every view and command asks here.
import { existsSync } from "node:fs"
import { join } from "node:path"
import QuickLRU from "quick-lru"
import { projectOf } from "../../common/project.ts"
import type { Ledger } from "../../ledger/ledger.ts"
import { stepsIn } from "../../ledger/steps.ts"
import type { Plan } from "../../plan/plan.ts"
import { type FilesReader, type PresentCode, readPresentCode, unknownCode } from "../../proof/code.ts"
import { type Evidence, gatherEvidence, runsThatMatter } from "../../proof/evidence.ts"
import { ProjectRuns } from "../../proof/runs/project-runs.ts"
import { siteOf } from "../../proof/site.ts"
import { countUnverified, type TaskProof, taskProof } from "../../proof/task-proof.ts"

const MOST_PROJECTS = 16

export type ProvablePlan = Pick<Plan, "tasks" | "changes"> & { file?: { path: string } }

export interface PlanProof {
  evidence: Evidence
  code: PresentCode
  /** By task id, for each task that has or had a check. Any other that is done is `claimed`. */
  tasks: Map<string, TaskProof>
  /** How many done tasks have a check that is failing or has never run. */
  unverified: number
}

export class Proofs {
  private readonly opened = new QuickLRU<string, ProjectRuns>({ maxSize: MOST_PROJECTS })

  constructor(private readonly readFiles?: FilesReader) {}

  /** `directory` is where the plan's checks run, if that is known. A file that no session has opened has no `ledger`. */
  async of(plan: ProvablePlan, directory: string | undefined, ledger?: Ledger): Promise<PlanProof> {
    const site = siteOf(plan, directory, ledger)
    const evidence = gatherEvidence(plan, site, () => this.runsIn(site.worktree).read(), ledger)
    const asked = runsThatMatter(evidence)
    const code =
      asked.length > 0 && existsSync(join(site.worktree, site.folder))
        ? await readPresentCode(projectOf(site.worktree), asked, evidence.runs, this.readFiles)
        : unknownCode(site.worktree)
    const steps = ledger && asked.length > 0 ? stepsIn(ledger) : []
    const tasks = new Map([...evidence.tasks].map(([id, each]) => [id, taskProof(each, code, steps)]))
    return { evidence, code, tasks, unverified: countUnverified(evidence, code) }
  }

  /** The runs of the project that a directory belongs to. */
  runsIn(directory: string): ProjectRuns {
    const { root } = projectOf(directory)
    const runs = this.opened.get(root) ?? new ProjectRuns(root)
    this.opened.set(root, runs)
    return runs
  }
}
