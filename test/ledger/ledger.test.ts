import { expect, test } from "bun:test"
import { appendFileSync, existsSync, statSync } from "node:fs"
import * as v from "valibot"
import { PlanStore } from "../../src/app/plans/store.ts"
import { ENTRY_FIELDS, Ledger } from "../../src/ledger/ledger.ts"
import { planFiles } from "../../src/plan/paths.ts"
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

test("a fork inherits evidence up to the cut, once, and no spending", () => {
  const [source, fork] = ["ses_a", "ses_b"].map((id) => new Ledger(id))
  source.add(check(1), { type: "step", at, cost: 1 }, check(5))
  fork.inherit(source, { seq: 5, created: Date.now() })
  fork.inherit(source, { seq: 5, created: Date.now() })
  expect(fork.entries(Any)).toEqual([check(1, { from: "ses_a" }), { type: "step", at, from: "ses_a" }])
})

test("a session that takes over a plan gets the evidence under its own keys", () => {
  const [source, next] = ["ses_a", "ses_b"].map((id) => new Ledger(id))
  const step = (...tasks) => ({ type: "step", at, tasks, files: [{ path: "a.ts", tasks }] })
  source.add(check(1, { task: "T1@1", from: "ses_0" }), check(2, { task: "T9@1" }), {
    ...step("T1@1", "T9@1"),
    cost: 1,
  })
  next.takeOver(source, new Map([["T1@1", "T1@4"]]))
  expect(next.entries(Any)).toEqual([
    check(1, { task: "T1@4", from: "ses_0", place: undefined }),
    { ...step("T1@4"), from: "ses_a" },
  ])
})
