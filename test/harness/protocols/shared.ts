export const OUTPUT_TOKENS = 10

/** A message's blocks as chat content. Providers read one text block and a plain string alike. */
export function chatContent(blocks) {
  if (!Array.isArray(blocks)) return blocks
  // A cache marker moves with the last message, and is no part of what is cached.
  const unmarked = blocks.map(({ cache_control: _, ...block }) => block)
  return unmarked.length === 1 && unmarked[0].text !== undefined ? unmarked[0].text : unmarked
}

export const chatTool = (name, description, parameters) => ({
  type: "function",
  function: { name, description, parameters },
})

export const chatCall = (id, name, input) => ({
  id,
  type: "function",
  function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
})

/** One message of a protocol that holds calls and results as blocks, as the chat messages that say the same. */
export function chatMessages(role, { blocks, calls, results }) {
  const own = { role, content: chatContent(blocks), ...(calls.length && { tool_calls: calls }) }
  return blocks.length || calls.length ? [...results, own] : results
}
