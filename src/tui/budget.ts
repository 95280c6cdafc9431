// What is spent of the budget, in the sidebar. Where there is no sidebar, it shows once it is in the way.
import { plain, wrap } from "../common/text.ts"
import { isUsedUp, spentText, unpricedText } from "../ledger/budget.ts"
import type { BudgetView } from "../sessions/budget/view.ts"
import { draw } from "./kit/draw.ts"
import type { Element } from "./kit/elements.ts"
import { bold, cut, type Line, line, toned } from "./kit/line.ts"
import type { TuiState } from "./state.ts"

export function budgetBlock({ screen, budget }: TuiState, sessionID: string, onlyTrouble = false): Element {
  const view = budget.watch(() => sessionID)
  return draw(screen, ({ columns }) => {
    const shown = view() ?? {}
    return onlyTrouble && !shown.stopped && !shown.use?.unpriced ? [] : budgetLines(shown, columns)
  })
}

function budgetLines({ use, stopped }: BudgetView, columns: number): Line[] {
  const problem = stopped
    ? `Stopped. ${use ? "A prompt starts it anew." : stopped}`
    : use?.unpriced && unpricedText(use.unpriced)
  if (!use && !problem) return []
  const tone = use && isUsedUp(use.limit, use.spent) ? "error" : "muted"
  const amounts = use && toned(tone, ` ${use.unpriced ? "does not hold" : spentText(use.limit, use.spent)}`)
  const below = problem ? wrap(plain(problem), columns, 3).map((text) => line(toned("warning", text))) : []
  return [cut(line(bold("Budget"), amounts), columns), ...below]
}
