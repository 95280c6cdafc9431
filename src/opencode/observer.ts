// Follows the commands that run in a directory: which code each one saw, and what may have written to the files since.
import type { CommandResult, Execution } from "../app/commands/execution.ts"
import { codeID } from "../common/code/id.ts"
import { Refusal } from "../common/errors.ts"
import type { Project } from "../common/project.ts"
import { plain } from "../common/text.ts"
import { kindOf } from "../common/tool-kinds.ts"
import { clip } from "../common/words.ts"

/** Of all sessions together. Each holds up to 50 kB of output. */
const MOST_TRIES = 256

/** A call that may write, from its start to its end. */
export interface ObservedWork {
  tool: string
  /** Set for a foreground command in the session's directory. */
  command?: string
  /** The calls that ran beside it. */
  others: Set<Pick<ObservedWork, "tool" | "command">>
}

/** A command whose code is being followed. */
export interface Watch {
  /** Its process runs, so a wait for a permission is over. */
  processStarted(): void
  end(command: string, result: CommandResult): Promise<Execution>
}

/** Why a command that the agent asked for did not run. */
export type Obstacle = { stoppedBy: string } | { rewrittenTo: string }

type Try = { sessionID: string; command: string } & (
  | {
      execution: Execution
      /** The commands that ran beside or after it. Kept only outside git. */
      followers: Set<string>
    }
  | { obstacle: Obstacle }
  /** A run of it was looked for, and the agent has been asked for one. */
  | { isMissed: true }
)

export class Observer {
  private readonly running = new Set<ObservedWork>()
  /** The agent's own, oldest first. */
  private tries: Try[] = []

  constructor(private readonly project: Project) {}

  begin(tool: string, command?: string): ObservedWork {
    const work: ObservedWork = { tool, command, others: new Set() }
    for (const other of this.running) {
      other.others.add({ tool, command })
      work.others.add({ tool: other.tool, command: other.command })
    }
    this.running.add(work)
    this.mayHaveWritten(command)
    return work
  }

  /** `command` is what ran in the end, which another plugin may have changed. */
  finish(work: ObservedWork, command = work.command): void {
    this.running.delete(work)
    this.mayHaveWritten(command)
  }

  /** `known` is an id of the code from a moment ago. An edit since then counts as one during the command. */
  async watch(work: ObservedWork, known?: string): Promise<Watch> {
    const before = known ?? (await codeID(this.project))
    const startedAt = Date.now()
    let clock = performance.now()
    return {
      processStarted: () => {
        clock = performance.now()
      },
      end: async (command, result) => {
        const seconds = (performance.now() - clock) / 1000
        const after = await codeID(this.project)
        // Where files cannot be compared, a tool that we do not know must be taken for an editor.
        const editors = after ? ["edit"] : ["edit", "unknown"]
        const disturbed = [...work.others].some(({ tool }) => editors.includes(kindOf(tool)))
        return { command, result, startedAt, seconds, before, after, disturbed }
      },
    }
  }

  rememberRun(sessionID: string, execution: Execution, { others }: ObservedWork): void {
    // A subagent's own calls are followed one by one.
    const beside = [...others].filter(({ tool }) => kindOf(tool) !== "delegate")
    if (!execution.after && beside.some(({ command }) => command === undefined)) return
    const followers = new Set(beside.flatMap(({ command }) => command ?? []))
    this.remember({ sessionID, command: execution.command, execution, followers })
  }

  rememberObstacle(sessionID: string, command: string, obstacle: Obstacle): void {
    this.remember({ sessionID, command, obstacle })
  }

  /** See `Call.seen`. One check does not void another, or outside git no two could have passed at once. */
  async runsOf(
    sessionID: string,
    command: string,
    isCheck: (command: string) => Promise<boolean>,
  ): Promise<Execution[]> {
    const tries = this.tries.filter((each) => each.sessionID === sessionID && each.command === command)
    const latest = tries.at(-1)
    if (latest && "obstacle" in latest) throw new Refusal(describeObstacle(command, latest.obstacle))
    if (!latest) this.remember({ sessionID, command, isMissed: true })
    else if ("isMissed" in latest) {
      // On OpenCode 1, a plugin listed before ours can rewrite a command before anything tells us of the original.
      const since = this.tries.slice(this.tries.indexOf(latest))
      const instead = since.findLast((each) => each.sessionID === sessionID && "execution" in each)?.command
      if (instead !== undefined && !(await isCheck(instead))) throw new Refusal(describeMiss(command, instead))
    }
    const runs: Execution[] = []
    for (const each of tries) {
      if (!("execution" in each)) continue
      const followers = each.execution.after ? [] : [...each.followers].filter((other) => other !== command)
      if ((await Promise.all(followers.map(isCheck))).every(Boolean)) runs.push(each.execution)
    }
    return runs
  }

  private remember(latest: Try): void {
    this.tries = [...this.tries, latest].slice(-MOST_TRIES)
  }

  /** Outside git we cannot compare files, so a write voids earlier runs. A command may yet turn out to be a check. */
  private mayHaveWritten(command: string | undefined): void {
    this.tries = this.tries.filter((each) => {
      if (!("execution" in each) || each.execution.after) return true
      if (command !== undefined) each.followers.add(command)
      return command !== undefined
    })
  }
}

function describeObstacle(command: string, obstacle: Obstacle): string {
  const name = `\`${clip(plain(command), 120)}\``
  if ("rewrittenTo" in obstacle) return `${name} did not run: ${describeRewrite(obstacle.rewrittenTo)}`
  const cause = clip(plain(obstacle.stoppedBy), 200)
  return `${name} did not run (${cause}). If it is not allowed, do not try again: tell the user.`
}

function describeMiss(command: string, instead: string): string {
  return `\`${command}\` has still not run. Run exactly that in the shell. If you just did, ${describeRewrite(instead)}`
}

function describeRewrite(ran: string): string {
  return (
    `another plugin changed it to \`${ran}\`, and will again. ` +
    "If that does the same job, give it here in place of yours, and its run counts. If not, tell the user."
  )
}
