// Spending in words, the same in the panel, the summary and the report.
import { count, dollars, duration } from "../common/words.ts"
import type { Spending } from "./tally.ts"

/** Dollars; or tokens, where the model has no price. Undefined if nothing was spent. */
export function costText({ cost, tokens }: Pick<Spending, "cost" | "tokens">): string | undefined {
  if (cost > 0) return dollars(cost)
  if (tokens < 1000) return tokens > 0 ? count(Math.ceil(tokens), "token") : undefined
  return `${tokens.toLocaleString("en-US", { notation: "compact" }).replace("K", "k")} tokens`
}

/** Such as `$0.31` and `4m`, without what is zero. */
export function spendingTexts(spending: Spending): string[] {
  return [costText(spending) ?? [], spending.seconds > 0 ? timeText(spending.seconds) : []].flat()
}

export function timeText(seconds: number): string {
  return seconds < 0.5 ? "<1s" : duration(seconds * 1000)
}
