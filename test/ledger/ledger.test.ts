import { expect, test } from "bun:test"
import { appendFileSync, existsSync, statSync } from "node:fs"
import * as v from "valibot"
import { ENTRY_FIELDS, Ledger } from "../../src/ledger/ledger.ts"
import { planFiles } from "../../src/plan/store/plan-file.ts"
import { PlanStore } from "../../src/plan/store/store.ts"
import { useScratchHome } from "../plan/support.ts"

useScratchHome()

const Check = v.looseObject({ type: v.literal("check"), ...ENTRY_FIELDS, exit: v.number() })
const Any = v.looseObject({ type: v.string() })
const at = "2026-01-01T00:00:00.000Z"
const check = (seq, rest = {}) => ({ type: "check", at, place: { message: `msg_${seq}`, seq }, exit: 0, ...rest })

test("a ledger passes over lines that it does not know, and keeps fields that it does not know", () => {
  const ledger = new Ledger("ses_a")
  ledger.add(check(1, { later: [1] }), { type: "from-a-later-version", at })
  appendFileSync(planFiles("ses_a").ledger, 'null\n{"type":"check","exit":"x"}\n{"type":"che')
  ledger.add(check(2))
  expect(ledger.entries(Check)).toEqual([check(1, { later: [1] }), check(2)])
  expect(new Ledger("ses_a").entries(Check)).toEqual(ledger.entries(Check))
})

test("looking makes no file; the file is private, and goes with the plan", () => {
  const file = planFiles("ses_a").ledger
  const ledger = new Ledger("ses_a")
  expect(ledger.entries(Check)).toEqual([])
  expect(existsSync(file)).toBe(false)
  ledger.add(check(1))
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(ledger.entries(Check)).toHaveLength(1)
  new PlanStore("ses_a").remove()
  expect(ledger.entries(Check)).toEqual([])
})

test("a session inherits evidence up to the cut, once, and no spending", () => {
  const [source, fork, next] = ["ses_a", "ses_b", "ses_c"].map((id) => new Ledger(id))
  source.add(check(1), { type: "step", at, cost: 1 }, check(5))
  fork.inherit(source, { seq: 5, created: 0 })
  fork.inherit(source, { seq: 5, created: 0 })
  expect(fork.entries(Any)).toEqual([check(1, { from: "ses_a" })])
  fork.add(check(7))
  next.inherit(fork)
  expect(next.entries(Any)).toEqual([check(1, { from: "ses_a" }), check(7, { from: "ses_b" })])
})
