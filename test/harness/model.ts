// A scripted model: a loopback server that speaks a provider's protocol from queues of replies.
//
// A reply is a string, `{text?, calls?, tokens?}`, `{error: status, headers?}`, an array of calls, one call,
// or a function from the request to one of those. A session whose queue is empty gets "Done."
// A call may have its own `id`, and `after`: a function whose promise holds the stream back before that call.
import { protocolNamed } from "./protocols/index.ts"

export const TITLE = "Scripted session"
const SUMMARY = "## Objective\nCarry on.\n\n## Work State\nSome work was done."

export const call = (name, input = {}) => ({ name, input })

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "")

/** A reply that holds the model back until `release` is called. `reached` resolves with the held request. */
export function gate(then = "Done.") {
  const reached = Promise.withResolvers()
  const released = Promise.withResolvers()
  const reply = (request) => {
    reached.resolve(request)
    return released.promise
  }
  return { reply, reached: reached.promise, release: (next = then) => released.resolve(next) }
}

/** `callID` gives every call that id, as some servers do. */
export function startModel({ protocol: name = "chat", callID } = {}) {
  const protocol = protocolNamed(name)
  const queues = new Map()
  const byPrompt = new Map()
  const requests = []
  let callCount = 0
  let usual = "Done."

  function nextReply({ sessionID, messages, kind }) {
    if (kind === "title") return TITLE
    if (kind === "compaction") return SUMMARY
    for (const [prompt, replies] of byPrompt) {
      if (!messages.some((message) => message.role === "user" && textOf(message).includes(prompt))) continue
      byPrompt.delete(prompt)
      queues.set(sessionID, replies)
    }
    return queues.get(sessionID)?.shift() ?? usual
  }

  async function* inTurn(calls) {
    for (const { id, name, input, after } of calls) {
      await after?.()
      yield { id: id ?? callID ?? protocol.callID(++callCount), name, json: JSON.stringify(input) }
    }
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(http) {
      const { messages, tools } = protocol.read(await http.json())
      const sessionID = http.headers.get("x-opencode-session-id") ?? http.headers.get("x-session-affinity")
      const request = { sessionID, messages, tools, kind: kindOf(messages, tools) }
      requests.push(request)
      request.refusal = protocol.refuse?.(messages) || undefined
      if (request.refusal) return Response.json({ error: { message: request.refusal } }, { status: 400 })
      const next = nextReply(request)
      const reply = expand(typeof next === "function" ? await next(request) : next)
      request.reply = reply
      if (reply.error)
        return Response.json(
          { error: { message: "Scripted failure" } },
          { status: reply.error, headers: reply.headers },
        )
      const { text, calls = [], tokens = 100 } = reply
      return respond(protocol.stream({ text, tokens, calls: inTurn(calls) }))
    },
  })

  return {
    url: `http://127.0.0.1:${server.port}${protocol.path}`,
    protocol,
    requests,
    /** The agent loop's requests of one session, without titles and compactions. */
    rounds: (sessionID) => requests.filter((request) => request.sessionID === sessionID && request.kind === "round"),
    script: (sessionID, replies) => void queues.set(sessionID, [...replies]),
    /** Scripts the first session that is sent this prompt: for subagents, whose ids are not known beforehand. */
    scriptPrompt: (prompt, replies) => void byPrompt.set(prompt, [...replies]),
    /** The reply for a session whose queue is empty. */
    otherwise(reply) {
      usual = reply
    },
    stop: () => server.stop(true),
  }
}

function kindOf(messages, tools) {
  if (/## (Objective|Goal)/.test(textOf(messages.at(-1))) && !textOf(messages.at(-1)).includes(SUMMARY)) {
    return "compaction"
  }
  if (tools.length > 0) return "round"
  return /summariz/.test(textOf(messages[0]).slice(0, 80)) ? "compaction" : "title"
}

function expand(reply) {
  if (typeof reply === "string") return { text: reply }
  if (Array.isArray(reply)) return { calls: reply }
  return reply.name ? { calls: [reply] } : reply
}

/** Sends each event as soon as there is one, as server-sent events. */
function respond(events) {
  async function* lines() {
    for await (const event of events) {
      const name = event.type ? `event: ${event.type}\n` : ""
      yield `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`
    }
  }
  return new Response(ReadableStream.from(lines()), { headers: { "content-type": "text/event-stream" } })
}
