// OpenAI's Responses.
import { chatCall, chatContent, chatTool, OUTPUT_TOKENS } from "./shared.ts"

export const responses = {
  read: ({ instructions, input, tools = [] }) => ({
    messages: [...(instructions ? [{ role: "system", content: instructions }] : []), ...input.map(toChat)],
    tools: tools.map((tool) => chatTool(tool.name, tool.description, tool.parameters)),
  }),

  async *stream({ text, calls, tokens }) {
    const response = { id: `resp_${crypto.randomUUID()}`, created_at: 0, model: "scripted" }
    yield { type: "response.created", response }
    const output = []
    function* item(whole, empty, type, delta) {
      const place = { output_index: output.length }
      const done = { id: `item_${crypto.randomUUID()}`, status: "completed", ...whole }
      yield { type: "response.output_item.added", ...place, item: { ...done, ...empty, status: "in_progress" } }
      yield { type, ...place, item_id: done.id, content_index: 0, delta }
      yield { type: "response.output_item.done", ...place, item: done }
      output.push(done)
    }
    if (text) {
      const message = { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] }
      yield* item(message, { content: [] }, "response.output_text.delta", text)
    }
    for await (const { id, name, json } of calls) {
      const call = { type: "function_call", call_id: id, name, arguments: json }
      yield* item(call, { arguments: "" }, "response.function_call_arguments.delta", json)
    }
    const usage = { input_tokens: tokens, output_tokens: OUTPUT_TOKENS, total_tokens: tokens + OUTPUT_TOKENS }
    yield { type: "response.completed", response: { ...response, status: "completed", output, usage } }
  },
}

function toChat(item) {
  if (item.type === "function_call") {
    return { role: "assistant", tool_calls: [chatCall(item.call_id, item.name, item.arguments)] }
  }
  if (item.type === "function_call_output") {
    return { role: "tool", tool_call_id: item.call_id, content: chatContent(item.output) }
  }
  return { role: item.role === "developer" ? "system" : item.role, content: chatContent(item.content) }
}
