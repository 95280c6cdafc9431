// The ledgers of the sessions in use. One that stays open reads only what is new.
import QuickLRU from "quick-lru"
import { Ledger } from "../../ledger/ledger.ts"

const MOST_OPEN = 64

export class Ledgers {
  private readonly opened = new QuickLRU<string, Ledger>({ maxSize: MOST_OPEN })

  of(sessionID: string): Ledger {
    const ledger = this.opened.get(sessionID) ?? new Ledger(sessionID)
    this.opened.set(sessionID, ledger)
    return ledger
  }
}
