// Decides whether an agent that stopped is sent back to work. In doubt it is not: a missed nudge costs a prompt,
// and one too many talks over a person.
import { kindOf } from "../../common/tool-kinds.ts"
import { progress } from "../../plan/model/progress.ts"
import type { Plan } from "../../plan/plan.ts"
import { describeResult } from "../../plan/present/describe.ts"
import { isPlanTool } from "../../plan/present/notes.ts"
import { freeTasks } from "../../plan/present/shared.ts"
import { asReminder } from "./reminder.ts"
import { asksPerson, asksToStop } from "./wording.ts"

const MOST_FRUITLESS = 3
const MOST_FOR_A_PROMPT = 25

/** How a turn came to its end, given that it was neither interrupted nor failed. */
export interface Stop {
  agent?: string
  subagent: boolean
  /** Background work is running. */
  pending: boolean
  lastWords: string
  /** The host's own `/goal`, which sends the agent back too. */
  goal?: { status: string; updatedAt: number } | null
}

export type NudgeDecision = { nudge: string } | { gaveUp: string } | undefined

/** The nudges that follow one prompt. */
export class Nudges {
  private readonly promptedAt = Date.now()
  /** The tools that were called since the prompt or the last nudge. */
  private readonly tools = new Set<string>()
  private sent = 0
  private fruitless = 0
  private revision: number | undefined
  /** Nothing more is sent for this prompt. */
  private isOver: boolean

  constructor(private readonly prompt?: { id: string; text: string }) {
    this.isOver = asksToStop(prompt?.text ?? "")
  }

  /** A prompt that is typed in mid-turn reaches the model late. The calls before that are no answer to it. */
  beforeRound(lastMessage: string | undefined, lastCalls: readonly string[]): void {
    if (this.prompt && lastMessage === this.prompt.id) this.tools.clear()
    else for (const tool of lastCalls) this.tools.add(tool)
  }

  judge({ tasks, revision, file }: Pick<Plan, "tasks" | "revision" | "file">, stop: Stop): NudgeDecision {
    const { agent, subagent, pending, lastWords, goal } = stop
    // A goal that has just paused or finished has done so on purpose.
    const hasGoal = goal && (goal.status === "active" || goal.updatedAt >= this.promptedAt)
    if (hasGoal || asksPerson(lastWords)) this.isOver = true
    const hasWork = !file?.unreadable && progress(freeTasks({ tasks, file })).workable
    if (this.isOver || agent === "plan" || subagent || pending || !hasWork) return undefined

    const tools = [...this.tools]
    this.tools.clear()
    // An agent that only looked has answered a question.
    if (this.sent === 0 && tools.every((tool) => kindOf(tool) === "read")) return undefined
    if (tools.length === 0) return this.giveUp("the agent answered without calling a tool")
    this.fruitless = revision === this.revision && tools.every(isPlanTool) ? this.fruitless + 1 : 0
    this.revision = revision
    if (this.fruitless >= MOST_FRUITLESS) return this.giveUp(`${MOST_FRUITLESS} tries changed nothing`)
    if (++this.sent > MOST_FOR_A_PROMPT) return this.giveUp(`it has had its ${MOST_FOR_A_PROMPT} tries for this prompt`)
    return { nudge: nudgeFor(describeResult({ tasks, file, dropped: [] })) }
  }

  private giveUp(reason: string): NudgeDecision {
    this.isOver = true
    return { gaveUp: reason }
  }
}

function nudgeFor(state: string): string {
  return asReminder(
    "This is an automatic message from Logbook, not from the user. It answers no question and grants no permission.\n" +
      `The plan has open tasks. ${state}\n` +
      "Go on with those that need nothing from the user, and mark any that cannot be done as blocked. " +
      "If you were told to stop, or are waiting for the user, say so and call no tool.",
  )
}
