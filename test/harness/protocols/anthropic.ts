// Anthropic's Messages. A host starts each call as its block ends, while the message still streams.
import { chatCall, chatContent, chatMessages, chatTool, OUTPUT_TOKENS } from "./shared.ts"

/** Long enough for the host to start one call before the next arrives. */
const BETWEEN_CALLS_MS = 20

export const anthropic = {
  read: ({ system, messages, tools = [] }) => ({
    messages: [...(system ? [{ role: "system", content: chatContent(system) }] : []), ...messages.flatMap(toChat)],
    tools: tools.map((tool) => chatTool(tool.name, tool.description, tool.input_schema)),
  }),

  async *stream({ text, calls, tokens }) {
    const usage = { input_tokens: tokens, output_tokens: OUTPUT_TOKENS }
    const message = { id: "msg_scripted", type: "message", role: "assistant", model: "scripted", content: [], usage }
    yield { type: "message_start", message }
    let index = 0
    function* block(content_block, delta) {
      yield { type: "content_block_start", index, content_block }
      yield { type: "content_block_delta", index, delta }
      yield { type: "content_block_stop", index: index++ }
    }
    if (text) yield* block({ type: "text", text: "" }, { type: "text_delta", text })
    let stop_reason = "end_turn"
    for await (const { id, name, json } of calls) {
      if (stop_reason === "tool_use") await Bun.sleep(BETWEEN_CALLS_MS)
      yield* block({ type: "tool_use", id, name, input: {} }, { type: "input_json_delta", partial_json: json })
      stop_reason = "tool_use"
    }
    yield { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage }
    yield { type: "message_stop" }
  },
}

function toChat({ role, content }) {
  if (!Array.isArray(content)) return { role, content }
  const ofType = (wanted) => content.filter(({ type }) => type === wanted)
  return chatMessages(role, {
    blocks: content.filter(({ type }) => type !== "tool_use" && type !== "tool_result"),
    calls: ofType("tool_use").map(({ id, name, input }) => chatCall(id, name, input)),
    results: ofType("tool_result").map((result) => ({
      role: "tool",
      tool_call_id: result.tool_use_id,
      content: chatContent(result.content),
    })),
  })
}
