import { expect, test } from "bun:test"
import { AutoContinue } from "../../src/opencode/conversation/auto-continue.ts"
import { asksPerson, asksToStop } from "../../src/opencode/conversation/wording.ts"
import { until } from "../harness/until.ts"

test.each([
  "stop",
  "STOP!!",
  "Please stop and change nothing.",
  "OK stop for now",
  "Do the first task, then stop.",
  "Can you pause here? I need to think.",
  "Hold on, that is the production database",
  "Make a plan and wait for my review",
  "Don’t touch anything",
  "先停一下",
])("%j tells the agent to stop", (prompt) => expect(asksToStop(prompt)).toBe(true))

test.each([
  "Stop the server, then migrate.",
  "Don't stop until the tests pass.",
  "Work through the list and do not stop.",
  "Add a pause button",
  "Start it and wait for the port to open",
  "Fix the parser, and don't change anything else",
  "Make `player.stop()` work",
])("%j does not", (prompt) => expect(asksToStop(prompt)).toBe(false))

test.each([
  "Shall I drop it? This cannot be undone.",
  "**Which one?**\n\n1. Keep the table\n2. Drop it",
  "Should I drop `users`?",
  "I will drop it once you confirm.",
  "I need your approval before I go on.",
  "Let me know how to proceed.",
  "要删除吗？这无法撤销。",
])("%j waits for a person", (reply) => expect(asksPerson(reply)).toBe(true))

test.each([
  "Next I will add the tests.",
  "It now reads `user?.name ?? id`.",
  "```ts\nconst sign = x < 0 ? -1 : 1\n```\nThat was T1.",
  "See http://localhost/search?q=1 for the result.",
])("%j does not", (reply) => expect(asksPerson(reply)).toBe(false))

// The hosts that the tests install both have the hook.
test("a host that never tells of a stop gets a warning", async () => {
  const [warnings, shown] = [[], []]
  const app = {
    options: { autoContinue: true, tasks: true },
    attempt: (_what, step) => step(),
    events: { emit: (_type, warning) => warnings.push(warning) },
    plans: { store: async () => ({ context: { add: ({ reason }) => shown.push(reason) } }) },
  }
  const autoContinue = new AutoContinue(app, () => false)
  autoContinue.beforeRound(
    { sessionID: "ses_a", messages: [], mayCall: () => true },
    { workTools: ["shell"], lastCalls: [] },
  )
  autoContinue.take({ type: "ended", sessionID: "ses_a", outcome: "idle" })
  await until(() => shown.length)
  expect(shown).toEqual([expect.stringContaining("It needs OpenCode 2.2 or newer")])
  expect(warnings).toEqual(shown)
})
