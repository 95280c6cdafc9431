// How many of a session's done tasks have a check that is failing or has never run. A listing cannot wait for git, so
// this goes by each command's latest run in the session's worktree.
import { projectOf } from "../common/project.ts"
import { Ledger } from "../ledger/ledger.ts"
import type { Plan } from "../plan/plan.ts"
import { unknownCode } from "../proof/code.ts"
import { gatherEvidence } from "../proof/evidence.ts"
import { ProjectRuns } from "../proof/runs/project-runs.ts"
import { siteOf } from "../proof/site.ts"
import { countUnverified } from "../proof/task-proof.ts"

export class Unverified {
  private readonly runs = new Map<string, ProjectRuns>()
  private readonly counts = new WeakMap<Plan, number>()

  constructor(private readonly env?: NodeJS.ProcessEnv) {}

  count(id: string, directory: string, plan: Plan): number {
    const count = this.counts.get(plan) ?? this.read(id, directory, plan)
    this.counts.set(plan, count)
    return count
  }

  private read(id: string, directory: string, plan: Plan): number {
    try {
      const ledger = new Ledger(id, this.env)
      const site = siteOf(plan, directory, ledger)
      const { root } = projectOf(site.worktree)
      const runs = this.runs.get(root) ?? new ProjectRuns(root, this.env)
      this.runs.set(root, runs)
      return countUnverified(
        gatherEvidence(plan, site, () => runs.read(), ledger),
        unknownCode(site.worktree),
      )
    } catch {
      // One plan must not spoil the list, nor pass for finished. `logbook show` names the cause.
      return plan.tasks.filter(({ status, check }) => status === "done" && check).length
    }
  }
}
