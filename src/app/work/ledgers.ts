// The ledgers of the sessions in use. One that stays open reads only what is new.
import { Recent } from "../../common/recent.ts"
import { Ledger } from "../../ledger/ledger.ts"

const MOST_OPEN = 64

export class Ledgers {
  private readonly opened = new Recent<string, Ledger>(MOST_OPEN)

  of(sessionID: string): Ledger {
    const ledger = this.opened.get(sessionID) ?? new Ledger(sessionID)
    this.opened.set(sessionID, ledger)
    return ledger
  }
}
