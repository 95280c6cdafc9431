import { describe, expect, jest, test } from "bun:test"
import { readOptions } from "../../src/app/options.ts"
import { isUsedUp, parseBudget, spentText, sumSpent } from "../../src/ledger/budget.ts"
import { BackgroundWaits } from "../../src/opencode/background-waits.ts"
import { unfinished, unfinishedFrom } from "../../src/sessions/attention/unfinished.ts"
import { spentSince } from "../../src/sessions/budget/spent.ts"
import { LONGEST_WAIT_MS, stateOf } from "../../src/sessions/state.ts"

test.each([
  [5, 5, "dollars"],
  [" $2.50 ", 2.5, "dollars"],
  ["1,000 USD", 1000, "dollars"],
  ["20M tokens", 20e6, "tokens"],
  ["1.1k\u00a0Tokens", 1100, "tokens"],
  ["1,500,000 tokens", 1.5e6, "tokens"],
])("the budget %p is read", (given, amount, unit) => expect(parseBudget(given)).toEqual({ amount, unit }))

test.each([0, -1, Number.NaN, true, "", "20M", "2,50", "€5", "$5 tokens", "0 tokens", {}])(
  "%p is no budget",
  (budget) => {
    expect(readOptions({ budget })).not.toHaveProperty("budget")
    expect(readOptions({ budget }).warnings).toEqual([expect.stringContaining("caps nothing")])
  },
)

test("ten dimes use up a dollar, and a budget in tokens pays no heed to dollars", () => {
  const spent = sumSpent(Array(10).fill({ cost: 0.1, tokens: 120_000 }))
  const [dollar, tokens] = [1, "20M tokens"].map(parseBudget)
  expect([isUsedUp(dollar, spent), spentText(dollar, spent)]).toEqual([true, "$1.00 of $1.00"])
  expect([isUsedUp(tokens, spent), spentText(tokens, spent)]).toEqual([false, "1.2M of 20M tokens"])
})

test("deleting an earlier subagent gives nothing back", () => {
  const before = { top: { cost: 1, tokens: 1 }, gone: { cost: 9, tokens: 9 } }
  expect(spentSince(before, { top: { cost: 3, tokens: 4 } })).toEqual({ top: { cost: 2, tokens: 3 } })
})

describe("unfinished", () => {
  const MINUTE = 60_000
  const stoppedAfter = (minutes, turn) => ({
    reading: { state: "idle" },
    turn: { promptedAt: MINUTE, ...turn },
    presence: { state: "idle", workLeft: true, updatedAt: new Date((1 + minutes) * MINUTE).toISOString() },
  })
  const [shown, looked] = ["shown", "looked"].map((how) => ({ how, at: 99 * MINUTE }))

  test.each([
    ["with no terminal", stoppedAfter(0.5), undefined, 1.5],
    ["after a look at an earlier turn", stoppedAfter(0.5), { ...looked, at: 1 }, 1.5],
    ["on a screen that may be unattended, after a long turn", stoppedAfter(30), shown, 31],
    ["there after a short turn, once the time to read is over", stoppedAfter(0.5), shown, 11.5],
  ])("begins %s", (_, evidence, seen, minute) => expect(unfinishedFrom(evidence, seen)).toBe(minute * MINUTE))

  test("never begins after a look, whoever has recorded it", () => {
    expect(unfinishedFrom(stoppedAfter(30), looked)).toBeUndefined()
    expect(unfinishedFrom(stoppedAfter(30, { viewed: true }))).toBeUndefined()
  })

  test("its text is the end of the last words, with no half of a character", () => {
    expect(unfinished(0, `${"Long. ".repeat(99)}Go on?`).text).toMatch(/^… Long\. .*Go on\?$/)
    expect(unfinished(0, `${"🙂".repeat(500)}?`).text.isWellFormed()).toBe(true)
  })
})

describe("a wait for a background command", () => {
  const sessionID = "s"
  const ended = { type: "ended", sessionID, outcome: "idle" }
  function stopper() {
    const passed = []
    const waits = new BackgroundWaits(({ type }) => passed.push(type))
    const stop = (command) => {
      waits.stopping(sessionID, [{ shellID: command, command }], "Waiting.")
      waits.take(ended)
      return passed.at(-1)
    }
    return { waits, passed, stop }
  }

  test.each([
    ["npm test", "awaiting"],
    ["cd server && npm i --save-dev x", "awaiting"],
    ["npm run dev", "ended"],
    ["tsc --watch", "ended"],
    ["python -m http.server 80", "ended"],
  ])("after %p the turn is %s", (command, signal) => expect(stopper().stop(command)).toBe(signal))

  test("is given up after its limit, and that command is not waited for again", () => {
    jest.useFakeTimers()
    try {
      const { passed, stop } = stopper()
      stop("./forever")
      jest.advanceTimersByTime(LONGEST_WAIT_MS)
      expect(passed).toEqual(["awaiting", "ended"])
      expect([stop("./forever"), stop("make")]).toEqual(["ended", "awaiting"])
    } finally {
      jest.useRealTimers()
    }
  })

  test.each([
    [{ alive: true, released: true }, 1, { state: "working" }],
    [{ alive: true, released: true }, LONGEST_WAIT_MS + 10, { state: "idle" }],
    [{ alive: false, released: true }, 1, { state: "idle" }],
    [{ alive: false }, 1, { crashed: true }],
  ])("with a host that is %j, at %d ms it is %j", (host, now, reading) => {
    const since = new Date(5).toISOString()
    const presence = { state: "working", updatedAt: since, awaits: { since }, ...host }
    expect(stateOf({ source: "v2", turn: { state: "idle", promptedAt: 1 } }, presence, now)).toMatchObject(reading)
  })
})
