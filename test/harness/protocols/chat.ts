// OpenAI's chat completions, which Mistral, OpenRouter and most local servers speak too.
import { chatContent, OUTPUT_TOKENS } from "./shared.ts"

export const chat = {
  read: ({ messages, tools = [] }) => ({
    messages: messages.map(({ cache_control: _, ...message }) => ({
      ...message,
      content: chatContent(message.content),
    })),
    tools,
  }),

  async *stream({ text, calls, tokens }) {
    const chunk = (delta, rest) => ({ id: "scripted", choices: [{ index: 0, delta, ...rest }] })
    yield chunk({ role: "assistant", content: text })
    let index = 0
    for await (const { id, name, json } of calls) {
      yield chunk({ tool_calls: [{ index: index++, id, type: "function", function: { name, arguments: json } }] })
    }
    const usage = { prompt_tokens: tokens, completion_tokens: OUTPUT_TOKENS, total_tokens: tokens + OUTPUT_TOKENS }
    yield { ...chunk({}, { finish_reason: index ? "tool_calls" : "stop" }), usage }
    yield "[DONE]"
  },
}
