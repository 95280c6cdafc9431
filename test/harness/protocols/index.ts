// The providers that the scripted model can stand in for.
//
// `read` turns a request's body into chat messages and tools, so that a test looks at every protocol in one way.
// `stream` turns a reply into the protocol's events. `refuse` gives the reason for which a real server answers 400.
// `v1` and `v2` name the package that each host reaches it with.
import { anthropic } from "./anthropic.ts"
import { chat } from "./chat.ts"
import { gemini } from "./gemini.ts"
import { responses } from "./responses.ts"

const compatible = { ...chat, v1: "@ai-sdk/openai-compatible", v2: "openai-compatible" }

const PROTOCOLS = {
  chat: compatible,
  // From this model on, OpenCode 2 sends a system message in mid-conversation as such.
  anthropic: { ...anthropic, v1: "@ai-sdk/anthropic", v2: "anthropic", model: "claude-opus-4-8" },
  responses: { ...responses, v1: "@ai-sdk/openai", v2: "openai" },
  gemini: { ...gemini, v1: "@ai-sdk/google", v2: "google", path: "/v1beta" },
  // The hosts mark cache points only for some of OpenRouter's models.
  openrouter: { ...chat, v1: "@openrouter/ai-sdk-provider", v2: "openrouter", model: "anthropic/claude-sonnet-4.5" },
  qwen: { ...compatible, refuse: refuseAsQwen },
  mistral: {
    ...chat,
    v1: "@ai-sdk/mistral",
    v2: "mistral",
    refuse: refuseAsMistral,
    callID: (number) => `call${String(number).padStart(5, "0")}`,
  },
}

export const PROTOCOL_NAMES = Object.keys(PROTOCOLS)

export function protocolNamed(name) {
  if (!PROTOCOLS[name]) throw new Error(`There is no protocol "${name}". There are: ${PROTOCOL_NAMES.join(", ")}.`)
  return { model: "model", path: "/v1", callID: (number) => `call_${number}`, ...PROTOCOLS[name] }
}

const isSummary = ({ content }) => JSON.stringify(content ?? "").includes("<conversation-checkpoint>")

function refuseAsQwen(messages) {
  return messages.slice(1).some(({ role }) => role === "system") && "A system message must be the first message."
}

function refuseAsMistral(request) {
  // After a compaction OpenCode 2 itself sends two user messages in a row. A real template refuses that, with or
  // without a plugin. It is let through here, or nothing after a compaction could be tested.
  const messages = request.filter((message, index) => !(isSummary(message) && request[index + 1]?.role === "user"))
  const roles = messages.map(({ role }) => role)
  if (roles.some((role, index) => role === "user" && roles[index - 1] === "tool")) {
    return "A user message must not follow a tool result."
  }
  const turns = messages.filter(
    ({ role, tool_calls }, index) => role !== "tool" && !tool_calls?.length && !(role === "system" && index === 0),
  )
  const alternate = turns.every(({ role }, index) => role === (index % 2 ? "assistant" : "user"))
  return !alternate && "Roles must alternate between user and assistant."
}
