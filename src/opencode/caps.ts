// Tests every cap on a session's spending before each of its requests, and before each of its subagents'.

import QuickLRU from "quick-lru"
import type { Attempt } from "../app/attempt.ts"
import type { Host } from "../app/host.ts"
import { type Budget, isUsedUp, type Spent, spentText, sumSpent } from "../ledger/budget.ts"
import { readBudgetRecord, writeBudgetRecord } from "../sessions/budget/record.ts"

const MOST_REMEMBERED = 1024

interface Cap {
  budget: Budget
  spent(): Promise<Spent>
}

/** Gives the cap that a top-level session and its subagents are under, if any. It is asked before each request. */
export type FindCap = (topID: string) => Cap | undefined | Promise<Cap | undefined>

/** Loaded on demand, as it brings in all that reads OpenCode's database. */
const loadSpent = () => import("../sessions/budget/spent.ts")

export class Caps {
  private readonly finders: FindCap[] = []
  private readonly tops = new QuickLRU<string, string>({ maxSize: MOST_REMEMBERED })

  /** `limit` is the option `budget`. */
  constructor(
    private readonly limit: Budget | undefined,
    private readonly host: Pick<Host, "session">,
    private readonly attempt: Attempt,
  ) {
    if (limit) this.add((topID) => ({ budget: limit, spent: () => this.spentSincePrompt(topID) }))
  }

  add(find: FindCap): void {
    this.finders.push(find)
  }

  /** A person's prompt starts the option's budget anew. A subagent's prompt comes from its parent, and does not. */
  async prompted(sessionID: string): Promise<void> {
    await this.attempt("start the budget", async () => {
      if (!this.limit) writeBudgetRecord(sessionID, {})
      else if ((await this.topOf(sessionID)) === sessionID) {
        const before = (await loadSpent()).readFamilySpent(sessionID)
        writeBudgetRecord(sessionID, { limit: this.limit, before })
      }
    })
  }

  /** Whether the session's next request must not be sent. If so, its top-level session gets the attention `budget`. */
  async refuses(sessionID: string): Promise<boolean> {
    const topID = this.finders.length > 0 && (await this.attempt("test the budget", () => this.topOf(sessionID)))
    if (!topID) return false
    const verdicts = await Promise.all(
      this.finders.map((find) => this.attempt("test the budget", async () => whyUsedUp(await find(topID)))),
    )
    const text = verdicts.find(Boolean)
    await this.attempt("record the budget", () => {
      const { stopped, ...record } = readBudgetRecord(topID)
      // The time stays, so that one stop is one alert, however often background work wakes the session.
      const since = stopped?.since ?? new Date().toISOString()
      if (text !== stopped?.text) writeBudgetRecord(topID, { ...record, ...(text && { stopped: { text, since } }) })
    })
    return Boolean(text)
  }

  async topOf(sessionID: string): Promise<string> {
    const known = this.tops.get(sessionID)
    if (known) return known
    const parentID = (await this.host.session(sessionID))?.parentID
    const topID = parentID ? await this.topOf(parentID) : sessionID
    this.tops.set(sessionID, topID)
    return topID
  }

  private async spentSincePrompt(topID: string): Promise<Spent> {
    const { readFamilySpent, spentSince } = await loadSpent()
    const now = readFamilySpent(topID)
    const record = readBudgetRecord(topID)
    // The option may have been set or changed in mid-turn. A new one counts from here.
    const { before = now } = record
    if (JSON.stringify(record.limit) !== JSON.stringify(this.limit))
      writeBudgetRecord(topID, { ...record, limit: this.limit, before })
    return sumSpent(Object.values(spentSince(before, now)))
  }
}

async function whyUsedUp(cap: Cap | undefined): Promise<string | undefined> {
  const spent = await cap?.spent()
  return cap && spent && isUsedUp(cap.budget, spent) ? `Spent ${spentText(cap.budget, spent)}.` : undefined
}
