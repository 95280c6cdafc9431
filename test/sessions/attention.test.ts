import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { readOptions } from "../../src/app/options.ts"
import { requestLines } from "../../src/cli/render/request.ts"
import { spelledOut, UNSEEN } from "../../src/common/unseen.ts"
import { formAnswer } from "../../src/sessions/attention/answers.ts"
import { afterStopping } from "../../src/sessions/attention/attention.ts"
import { Loops } from "../../src/sessions/attention/loops.ts"
import { permissionRequest, questionRequest } from "../../src/sessions/attention/request.ts"
import { DAY_MS } from "../../src/sessions/session.ts"
import { withSubagents } from "../../src/sessions/state.ts"

describe("a loop", () => {
  /** `x` is the test failing, `y` failing in another way, `o` passing, and `.` any other call. */
  function after(calls) {
    const loops = new Loops()
    for (const [index, letter] of [...calls].entries()) {
      const failure = { x: `2 failed in ${index}ms, at 10:00:0${index % 10}`, y: "1 failed" }[letter]
      const input = letter === "." ? { path: "a" } : { command: "npm test", description: `Try ${index}` }
      loops.callEnded({ name: "shell", input }, failure)
    }
    return loops.current()?.text
  }

  test.each(["xxxx", "xxxxoxxxx", "xxxxyx", "xxxxxo", "xxxxx.", "x.x.x.x.x.."])("%s is none", (calls) =>
    expect(after(calls)).toBeUndefined(),
  )
  test.each([
    ["xxxxx", 5],
    ["x.x..x.x.x..", 5],
    ["xxxxx.x", 6],
  ])("%s is one of %d", (calls, count) => expect(after(calls)).toBe(`npm test (failed ${count} times in a row)`))
})

describe("a permission", () => {
  const shell = (resources, input) => permissionRequest({ id: "p", action: "shell", resources }, input)

  test("never shows a call's own command in place of another that is asked for", () => {
    expect(shell(["ls", "rm x"], { command: "ls | rm x", workdir: "/etc" })).toMatchObject({
      text: "ls | rm x",
      detail: "In /etc",
    })
    expect(shell(["rm x"], { command: "ls" }).text).toBe("rm x")
  })

  test("of another tool shows its input", () => {
    const request = permissionRequest({ id: "p", action: "db_query", resources: ["*"] }, { sql: "DROP TABLE a" })
    expect(request).toMatchObject({ text: "db_query", detail: expect.stringContaining("DROP TABLE a") })
  })

  test("that is too long to keep is marked as cut", () => {
    expect(shell(["x".repeat(300_000)]).cut).toBe(true)
  })

  test("is drawn with every character in sight, within any width", () => {
    const unit = fc.oneof(fc.constantFrom(..." \n\x1b\r\u202e\u200b登[2K"), fc.string({ unit: "binary", maxLength: 1 }))
    const holds = (command, columns) => {
      const lines = requestLines(shell([command]), columns)
        .slice(1)
        .map((line) => Bun.stripANSI(line))
      expect(lines.map((line) => line.slice(2)).join("")).toBe(
        spelledOut(command).replaceAll("\t", "    ").replaceAll("\n", ""),
      )
      for (const line of lines) {
        expect(line.search(UNSEEN)).toBe(-1)
        expect(Bun.stringWidth(line)).toBeLessThanOrEqual(columns)
      }
    }
    fc.assert(fc.property(fc.string({ unit, maxLength: 200, size: "max" }), fc.integer({ min: 8, max: 80 }), holds), {
      seed: 14,
    })
  })
})

describe("an answer", () => {
  const options = ["Red, bright", "10", "1"].map((label) => ({ label, value: label }))
  const amounts = ["4 workers", "8 workers"].map((label) => ({ label, value: label }))
  const answer = (field, ...texts) =>
    formAnswer(questionRequest({ id: "f", fields: [{ key: "k", ...field }] }).questions, texts).k

  test.each([
    [{ options }, " RED, bright ", "Red, bright"],
    [{ options }, "2", "10"],
    [{ options }, "1", "1"],
    [{ options, custom: true }, "7", "7"],
    [{ options, type: "multiselect" }, "red, bright", ["Red, bright"]],
    [{ options, type: "multiselect" }, "10，3,", ["10", "1"]],
    [{ options, type: "multiselect", custom: true }, "None, thanks", ["None, thanks"]],
    [{ options: amounts }, "2", "8 workers"],
    [{ options: amounts, custom: true }, "8 Workers", "8 workers"],
    [{ options: amounts, custom: true }, "2 workers", "2 workers"],
    [{ type: "boolean" }, "No", false],
    [{ type: "number" }, "2.5", 2.5],
  ])("to %j of %p is %p", (field, text, expected) => expect(answer(field, text)).toEqual(expected))

  test.each([
    [{ options }, "Blue", "is not an option"],
    [{ options: amounts, custom: true }, "2", 'may be an amount, or the option "8 workers"'],
    [{ type: "boolean" }, "maybe", "yes or no"],
    [{ type: "number" }, "many", "takes a number"],
    [{}, " ", "is empty"],
  ])("to %j of %p is refused", (field, text, reason) => expect(() => answer(field, text)).toThrow(reason))

  test("is needed for each question", () => {
    const { questions } = questionRequest({ id: "f", fields: [{ key: "a" }, { key: "b" }] })
    expect(() => formAnswer(questions, ["One"])).toThrow("It asks 2 questions")
  })
})

test("a failure counts for a day, unless the plugin has recorded it", () => {
  const failed = { reading: { state: "error", confirmed: true }, turn: { promptedAt: 1, writtenAt: 2, error: "No" } }
  expect(afterStopping(failed, [], DAY_MS)).toMatchObject([{ kind: "error", text: "No" }])
  expect(afterStopping(failed, [], DAY_MS + 2)).toEqual([])
  const presence = { state: "error", updatedAt: new Date(2).toISOString() }
  expect(afterStopping({ ...failed, presence }, [], 3 * DAY_MS)).toMatchObject([{ kind: "error", text: "No" }])
})

test.each([
  ["idle", "working", "working"],
  ["idle", "working?", "working?"],
  ["error", "working", "error"],
  ["working", "waiting?", "waiting?"],
  ["interrupted", "waiting?", "interrupted"],
  ["error", "waiting", "waiting"],
])("a session that is %s, with a subagent that is %s, is %s", (own, below, expected) => {
  const reading = (word) => ({ state: word.replace("?", ""), confirmed: !word.endsWith("?") })
  expect(withSubagents(reading(own), [reading(below)])).toEqual(reading(expected))
})

describe("the option notify", () => {
  const url = "https://example.com/secret"

  test("is off until set, and is kept apart from the options that the TUI gets", () => {
    expect(readOptions({}).notify).toBeUndefined()
    const { notify, ...rest } = readOptions({ notify: { url } })
    expect(notify).toEqual({ url, after: 15 })
    expect(JSON.stringify(rest)).not.toContain("secret")
  })

  test.each([
    [url, "needs a url or a command", false],
    [{ url: "file:///secret" }, "must be a URL", false],
    [{ command: "notify-send secret" }, "must be a list", false],
    [{ url, after: "15s" }, "takes seconds", true],
    [{ url, delay: 3 }, 'no field "delay"', true],
  ])("warns of %j, without quoting a secret", (given, warning, usable) => {
    const { notify, warnings } = readOptions({ notify: given })
    expect([Boolean(notify), warnings]).toEqual([usable, [expect.stringContaining(warning)]])
    expect(warnings[0]).not.toContain("secret")
  })
})
