// Sends an agent that stopped early back to its open tasks.

import { progress } from "../../plan/model/progress.ts"
import { describeResult } from "../../plan/present/describe.ts"
import type { Plan } from "../../plan/store/store.ts"

const MOST_FRUITLESS = 3
const MOST_FOR_A_PROMPT = 25

/** How a turn came to its end, given that it was neither interrupted nor failed. */
export interface Stop {
  agent?: string
  subagent: boolean
  /** Background work is running, or a permission or question is open. */
  pending: boolean
  lastWords: string
}

export type Verdict = { nudge: string } | { gaveUp: string } | undefined

/** The tries for one prompt. */
export class Tries {
  private made = 0
  private fruitless = 0
  private revision: number | undefined

  judge(plan: Plan, { agent, subagent, pending, lastWords }: Stop): Verdict {
    const asksUser = /[?？][\s*_"')]*$/.test(lastWords.slice(-20))
    if (agent === "plan" || subagent || pending || asksUser || !progress(plan.tasks).workable) return undefined
    this.fruitless = plan.revision === this.revision ? this.fruitless + 1 : 0
    this.revision = plan.revision
    if (this.fruitless >= MOST_FRUITLESS) return gaveUp(`${MOST_FRUITLESS} tries changed nothing in the plan`)
    if (++this.made > MOST_FOR_A_PROMPT) return gaveUp(`it has had its ${MOST_FOR_A_PROMPT} tries for this prompt`)
    const state = describeResult({ tasks: [...plan.tasks], dropped: [] })
    return { nudge: `The plan has open tasks. ${state} Carry on, or mark what cannot be done as blocked or cancelled.` }
  }
}

function gaveUp(reason: string): Verdict {
  return { gaveUp: `autoContinue gave up: ${reason}. Send a prompt to go on.` }
}
