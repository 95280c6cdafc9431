// A run's workers, as sessions of OpenCode 2's background service.
import { Refusal } from "../../common/errors.ts"
import { editedFiles, Paths } from "../../ledger/observed.ts"
import type { JobLink } from "../../plan/history/history.ts"
import { jobOf } from "../../plan/history/job.ts"
import type { Task } from "../../plan/model/task.ts"
import { readPlan } from "../../plan/reader.ts"
import type { Agents, Reopened, TurnEnd } from "../../runner/ports.ts"
import { type Catalog, withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"
import { readWork } from "../../sessions/database/steps.ts"
import { joinAccount } from "../account/roster.ts"
import type { Proofs } from "../proof/proofs.ts"
import { isThere } from "./connection.ts"
import { GateChecks } from "./gate-checks.ts"
import { lackedIn } from "./host-setup.ts"
import { newID } from "./ids.ts"
import { stopWorker, Turns, type TurnsNeeds } from "./turns.ts"
import { assignJob, doubtsOf, reopenTasks } from "./worker-plan.ts"

export interface AgentsNeeds extends TurnsNeeds {
  proofs: Proofs
  /** Where the person is. */
  directory: string
  /** The plan's file, as an absolute path, and as a worker's plan names it. */
  planFile: string
  link: Omit<JobLink, "keptOn">
}

export class OpenCodeAgents implements Agents {
  readonly newID = newID
  private readonly turns: Turns
  private readonly checks: GateChecks

  constructor(private readonly needs: AgentsNeeds) {
    this.turns = new Turns(needs)
    this.checks = new GateChecks(this.turns, needs.host, needs.lookout)
  }

  async open({ sessionID, title, directory }: Parameters<Agents["open"]>[0]): Promise<void> {
    const { host, choice } = this.needs
    // The service may not have seen the worktree's latest files yet.
    if (await lackedIn(host, directory, this.needs.directory)) await this.reloadRules(directory)
    await host.request("POST", "/session", { body: { id: sessionID, title, location: { directory }, ...choice } })
  }

  exists(sessionID: string): Promise<boolean> {
    return isThere(this.turns.adopt(sessionID, true))
  }

  async discard(sessionID: string): Promise<void> {
    const { host, lookout, log } = this.needs
    await this.interrupt(sessionID)
    lookout.logSpending()
    if (!log.read().spending.has(sessionID)) await host.tell("DELETE", `/session/${sessionID}`)
  }

  async assign(sessionID: string, tasks: readonly Task[], keptOn: string): Promise<void> {
    const { directory, planFile, link } = this.needs
    if (tasks.length > 0) await joinAccount(directory, planFile, sessionID)
    await assignJob(sessionID, tasks, { ...link, keptOn })
  }

  async reopen(sessionID: string, tasks: readonly Reopened[]): Promise<void> {
    const job = jobOf(readPlan(sessionID).changes)
    if (job) await reopenTasks(sessionID, tasks, job)
  }

  tasksOf(sessionID: string): readonly Task[] {
    const { tasks, warning } = readPlan(sessionID)
    if (tasks.length === 0) throw new Error(warning ?? `The plan of ${sessionID} is gone.`)
    return tasks
  }

  doubtsOf(sessionID: string, directory: string): ReturnType<Agents["doubtsOf"]> {
    return doubtsOf(sessionID, directory, this.needs.proofs)
  }

  editedFiles(sessions: readonly string[], directory: string): string[] {
    const paths = new Paths(directory)
    const edited = withCatalog(databaseFiles({}), (catalog) => sessions.flatMap((id) => editedBy(catalog, id)))
    return [...new Set(edited.map((path) => paths.ofEdited(path)))].filter((path) => !path.startsWith("../"))
  }

  prompt(sessionID: string, promptID: string, text: string): Promise<void> {
    return this.turns.prompt(sessionID, promptID, text)
  }

  turnEnd(sessionID: string): Promise<TurnEnd> {
    return this.turns.waitForEnd(sessionID)
  }

  async interrupt(sessionID: string): Promise<void> {
    await stopWorker(this.needs.host, sessionID)
  }

  check(sessionID: string, commands: readonly string[], again: boolean): ReturnType<Agents["check"]> {
    return this.checks.run(sessionID, commands, again)
  }

  async reloadRules(directory: string): Promise<void> {
    const { host, link } = this.needs
    await host.tell("DELETE", "/debug/location", { directory })
    const lacked = await lackedIn(host, directory, this.needs.directory)
    if (!lacked) return
    throw new Refusal(
      `A worker would lack ${lacked}, which your checkout has. Commit the files that this needs, or name them in ` +
        `.worktreeinclude. If ${link.branch} has changed OpenCode's config, review and merge that first.`,
    )
  }
}

function editedBy(catalog: Catalog, sessionID: string): string[] {
  const session = catalog.get(sessionID)
  const calls = session ? readWork(session).steps.flatMap(({ calls }) => calls) : []
  return [...calls.flatMap(editedFiles), ...catalog.childrenOf(sessionID).flatMap((id) => editedBy(catalog, id))]
}
