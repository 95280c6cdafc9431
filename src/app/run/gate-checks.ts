// Runs the gate's commands through a worker's session, so that the person's rules and guards hold for them.
import { setTimeout as delay } from "node:timers/promises"
import type { Run } from "../../proof/runs/run.ts"
import type { CheckResult } from "../../runner/ports.ts"
import { runChecksPrompt } from "../../runner/present/prompts.ts"
import { ServiceRefusal } from "../../sessions/service.ts"
import type { Connection } from "./connection.ts"
import { callPlugin } from "./host-setup.ts"
import { newID } from "./ids.ts"
import type { Lookout } from "./lookout.ts"
import type { CheckRequest, GateJudgement } from "./rpc.ts"
import type { Turns } from "./turns.ts"

const FORBIDDEN = {
  denied: "is denied by a permission rule",
  rejected: "was not allowed to run",
  forbidden: "may not be run by this agent",
  unseen: "was not run: Logbook only observes here, and the agent did not run it when asked",
}

const MOST_TRIES = 5
const RELOAD_MS = 500

export class GateChecks {
  constructor(
    private readonly turns: Turns,
    private readonly host: Connection,
    private readonly lookout: Lookout,
  ) {}

  async run(sessionID: string, commands: readonly string[], again: boolean): Promise<Map<string, CheckResult>> {
    const reusable = again || commands.length === 0 ? [] : await this.ask<Run[]>(sessionID, "passes", { commands })
    const judged = new Map<string, GateJudgement>()
    const judge = async (some: readonly string[]) => {
      let before: string | undefined
      for (const command of some) {
        const run = reusable.find((each) => each.command === command)
        const judgement: GateJudgement = run
          ? { kind: "ran", run, whole: false }
          : await this.judge({ sessionID, command, before })
        judged.set(command, judgement)
        before = judgement.after
      }
    }
    const askedAt = new Date().toISOString()
    await judge(commands)
    // Where Logbook only observes, a run that is missing, or is to be repeated, takes a round of the agent's.
    const isDue = (found?: GateJudgement) =>
      found?.kind === "unseen" ||
      found?.kind === "stopped" ||
      (again && found?.kind === "ran" && found.run.at < askedAt)
    const due = commands.filter((command) => isDue(judged.get(command)))
    if (due.length > 0) {
      await this.turns.prompt(sessionID, newID("prompt"), runChecksPrompt(due))
      const end = await this.turns.waitForEnd(sessionID)
      const isPause = end.kind !== "stopped" && end.kind !== "loop" && end.kind !== "interrupted"
      if (isPause) return new Map(due.map((command) => [command, { kind: "paused", pause: end }]))
      await judge(due)
    }
    return new Map([...judged].map(([command, judgement]) => [command, resultOf(judgement)]))
  }

  private async judge(request: CheckRequest): Promise<GateJudgement> {
    const { commands } = this.lookout
    commands.set(request.sessionID, request.command)
    try {
      return await this.ask(request.sessionID, "check", request)
    } finally {
      commands.delete(request.sessionID)
    }
  }

  private async ask<Output>(sessionID: string, method: "passes" | "check", input: object): Promise<Output> {
    const directory = await this.turns.adopt(sessionID)
    for (let tries = 1; ; tries++) {
      try {
        return await this.turns.during(sessionID, callPlugin<Output>(this.host, directory, method, input))
      } catch (error) {
        if (!isReloading(error) || tries === MOST_TRIES) throw error
        await delay(RELOAD_MS)
      }
    }
  }
}

/** OpenCode ends a plugin's calls when it loads that anew, as after a change of its config. */
function isReloading(error: unknown): boolean {
  return error instanceof ServiceRefusal && error.message.includes("RPC is unavailable")
}

function resultOf(judgement: GateJudgement): CheckResult {
  if (judgement.kind === "ran") return judgement
  return {
    kind: "forbidden",
    reason: judgement.kind === "stopped" ? `did not run. ${judgement.reason}` : FORBIDDEN[judgement.kind],
  }
}
