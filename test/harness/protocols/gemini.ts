// Google's Gemini. Its calls need no id, so the host makes up its own.
import { chatCall, chatContent, chatMessages, chatTool, OUTPUT_TOKENS } from "./shared.ts"

export const gemini = {
  read: ({ systemInstruction, contents, tools = [] }) => ({
    messages: [
      ...(systemInstruction ? [{ role: "system", content: chatContent(systemInstruction.parts) }] : []),
      ...contents.flatMap(toChat),
    ],
    tools: tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map((tool) => chatTool(tool.name, tool.description, tool.parameters ?? tool.parametersJsonSchema)),
  }),

  async *stream({ text, calls, tokens }) {
    const parts = text ? [{ text }] : []
    for await (const { name, json } of calls) parts.push({ functionCall: { name, args: JSON.parse(json) } })
    yield {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: tokens,
        candidatesTokenCount: OUTPUT_TOKENS,
        totalTokenCount: tokens + OUTPUT_TOKENS,
      },
    }
  },
}

function toChat({ role, parts }) {
  const ofKind = (kind) => parts.flatMap((part) => part[kind] ?? [])
  return chatMessages(role === "model" ? "assistant" : role, {
    blocks: parts.filter((part) => !part.functionCall && !part.functionResponse),
    calls: ofKind("functionCall").map(({ id, name, args }) => chatCall(id ?? name, name, args)),
    results: ofKind("functionResponse").map(({ id, name, response }) => ({
      role: "tool",
      tool_call_id: id ?? name,
      content: typeof response.content === "string" ? response.content : JSON.stringify(response),
    })),
  })
}
