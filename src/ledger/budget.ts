// A budget caps spending, in dollars or in tokens.
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { dollars } from "../common/words.ts"
import type { Spending } from "./tally.ts"
import { costText } from "./words.ts"

export interface Budget {
  amount: number
  unit: "dollars" | "tokens"
}

/** The part of spending that a budget can cap. */
export type Spent = Pick<Spending, "cost" | "tokens">

const NUMBER = String.raw`(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?|\.\d+)`
const DOLLARS = new RegExp(String.raw`^\$? ?${NUMBER} ?(?:dollars?|usd)?$`)
const TOKENS = new RegExp(`^${NUMBER} ?([kmb]?) ?tokens?$`)
const FACTORS: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 }
/** Sums of fractions of a cent are off in their last digits. */
const ROUNDING = 1e-9

/** Takes `5`, `"5"`, `"$5"` or `"20M tokens"`, and refuses anything else. */
export function parseBudget(given: unknown): Budget {
  const text = typeof given === "string" ? given.trim().toLowerCase().replace(/\s+/g, " ") : ""
  const [, tokens, suffix = ""] = TOKENS.exec(text) ?? []
  const digits = tokens ?? DOLLARS.exec(text)?.[1]
  const number = typeof given === "number" ? given : Number(digits?.replaceAll(",", ""))
  const amount = tokens ? Math.round(number * (FACTORS[suffix] ?? 1)) : number
  if (amount > 0 && Number.isFinite(amount)) return { amount, unit: tokens ? "tokens" : "dollars" }
  throw new Refusal(`A budget is dollars above 0, such as 5, or tokens, such as "20M tokens", not ${quote(given)}.`)
}

export function sumSpent(parts: readonly Spent[]): Spent {
  const sum = (name: keyof Spent) => parts.reduce((total, part) => total + part[name], 0)
  return { cost: sum("cost"), tokens: sum("tokens") }
}

export function isUsedUp({ amount, unit }: Budget, { cost, tokens }: Spent): boolean {
  return (unit === "dollars" ? cost : tokens) >= amount - ROUNDING
}

/** Such as `$5.00` or `20M tokens`. */
export function budgetText({ amount, unit }: Budget): string {
  return unit === "dollars" ? dollars(amount) : tokensText(amount)
}

/** What was spent, of what: `$5.12 of $5.00`, or `1.2M of 20M tokens`. */
export function spentText(budget: Budget, { cost, tokens }: Spent): string {
  const spent = budget.unit === "dollars" ? dollars(cost) : tokensText(tokens).replace(/ .*/, "")
  return `${spent} of ${budgetText(budget)}`
}

export function unpricedText(model: string): string {
  return `${model} has no price, so a budget in dollars does not cap it.`
}

function tokensText(tokens: number): string {
  return costText({ cost: 0, tokens }) ?? "0 tokens"
}
