// Places for a note that a scripted conversation does not reach.
import { expect, test } from "bun:test"
import { withNotes } from "../../src/opencode/conversation/reminder.ts"
import { messageFormat as formatOfV1 } from "../../src/opencode/v1/message-format.ts"
import { messageFormat as formatOfV2 } from "../../src/opencode/v2/message-format.ts"

const NOTES = new Map([["last", ["The note"]]])
const withNote = (text) => expect.stringMatching(new RegExp(`^${text}.*<system-reminder>.*The note`, "s"))

test.each([
  [{ status: "completed", output: "Long", time: { compacted: 1 } }, { output: withNote("\\[Old tool result") }],
  [
    { status: "running", input: {} },
    { status: "error", error: withNote("\\[Tool execution was interrupted") },
  ],
  [{ status: "error", metadata: { interrupted: true, output: "Half" } }, { metadata: { output: withNote("Half") } }],
])("on OpenCode 1 a note outlasts the result %j", (state, sent) => {
  const messages = [{ info: { id: "last", role: "assistant" }, parts: [{ type: "tool", state }] }]
  const before = structuredClone(messages)
  const [{ parts }] = withNotes(messages, NOTES, formatOfV1({}))
  expect(parts[0].state.time?.compacted).toBeUndefined()
  expect(parts[0].state).toMatchObject(sent)
  expect(messages).toEqual(before)
})

test("a note after a message that cannot hold one goes into the one before, or else stands alone", () => {
  const message = (id, role) => ({ id, role, content: [{ type: "text", text: "Text" }] })
  expect(withNotes([message("first", "user"), message("last", "system")], NOTES, formatOfV2)).toMatchObject([
    { content: [{ text: withNote("Text") }] },
    message("last", "system"),
  ])
  expect(withNotes([message("last", "assistant")], NOTES, formatOfV2)).toMatchObject([
    message("last", "assistant"),
    { role: "user", content: [{ text: withNote("") }] },
  ])
})
