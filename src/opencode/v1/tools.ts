import { dirname, relative, sep } from "node:path"
import type { Hooks, ToolContext, ToolDefinition } from "@opencode-ai/plugin"
import type { CommandResult } from "../../app/commands/execution.ts"
import { type Answer, type FileRequest, type Tool, wholeText } from "../../app/tools/tool.ts"
import { messageOf, Refusal } from "../../common/errors.ts"
import { realPath } from "../../common/files.ts"
import { kindOf } from "../../common/tool-kinds.ts"
import type { Skill } from "../skill.ts"
import { type Surroundings, ToolCalls } from "../tool-calls.ts"
import type { Sessions } from "./sessions.ts"

const INTERRUPTED = "The turn was interrupted before this call started."
/** The shell tool returns as usual after an interrupt, and only adds this to the output. */
const ABORTED_COMMAND = "User aborted the command"

interface CallContext {
  sessionID: string
  /** It is there, though not in the published types. */
  callID?: string
  abort?: AbortSignal
  /** Missing for the host's own `todowrite`, of which we only get a copy. */
  ask?: ToolContext["ask"]
}

interface ShellResult {
  output: string
  metadata?: { exit?: number | null; truncated?: boolean; outputPath?: string }
}

export function toolHooks(app: Surroundings, sessions: Sessions, worktree: string): Hooks {
  const calls = new ToolCalls(app)
  // The host's own todowrite stays. Ours is not offered, and only gets a copy of each list.
  const mirror = app.tools.find(({ name }) => name === "todowrite")
  const offered = new Map(app.tools.filter((tool) => tool !== mirror).map((tool) => [tool.name, tool]))

  const hostCall = ({ sessionID, callID = "", tool }: { sessionID: string; callID?: string; tool: string }) => {
    const place = sessions.currentPlace(sessionID)
    return { sessionID, id: callID, tool, messageID: place.message, place }
  }

  /** Asks as the host's own `read` and `edit` tools do, so that the same rules and the same prompt apply. */
  async function permit({ sessionID, ask }: CallContext, { action, file, patch }: FileRequest): Promise<void> {
    const path = relative(realPath(worktree), file).replaceAll(sep, "/")
    if (ask)
      return ask({ permission: action, patterns: [path], always: ["*"], metadata: { filepath: file, diff: patch } })
    if (await sessions.allows(sessionID, action, path)) return
    throw new Refusal(`todowrite cannot ask for permission to ${action} ${path}. Use the tasks tool.`)
  }

  async function run(tool: Tool, input: unknown, context: CallContext): Promise<Answer> {
    const call = hostCall({ ...context, tool: tool.name })
    const { waitForEarlierCalls, seen } = calls.turnOf(call, context.abort)
    return tool
      .run(input, {
        sessionID: call.sessionID,
        callID: call.id,
        place: call.place,
        permit: (request) => permit(context, request),
        waitForEarlierCalls,
        seen: sessions.mayUseShell(call.sessionID) ? seen : undefined,
      })
      .finally(() => {
        if (context.abort?.aborted) calls.order.giveUp(INTERRUPTED, call.sessionID)
      })
  }

  async function commandReturned(
    call: ReturnType<typeof hostCall>,
    args: unknown,
    returned: ShellResult,
  ): Promise<void> {
    const result = commandResult(returned)
    if (result.exit === null && result.output.includes(ABORTED_COMMAND)) calls.order.giveUp(INTERRUPTED, call.sessionID)
    else await calls.commandReturned(call, args, call.place, result)
  }

  const define = (tool: Tool): ToolDefinition => ({
    description: tool.whileObserving ?? tool.description,
    args: {},
    execute: (input, context) => run(tool, input, context).then(wholeText),
  })

  return {
    tool: Object.fromEntries([...offered].map(([name, tool]) => [name, define(tool)])),

    // Given as `args`, every key of a schema would be required.
    async "tool.definition"({ toolID }, output) {
      if (offered.has(toolID)) Object.assign(output, { jsonSchema: offered.get(toolID)?.schema })
    },

    async "tool.execute.before"(context, { args }) {
      const call = hostCall(context)
      await app.attempt("order a tool call", () => calls.starting(call, args, true))
      // This host would still start a call that was held back until an interrupt.
      const interrupted = calls.order.find(call)?.message.lost.signal
      if (interrupted?.aborted) await calls.ended(call)
      interrupted?.throwIfAborted()
    },

    // It comes after the permission, just before the process starts.
    async "shell.env"({ sessionID, callID }) {
      if (sessionID) calls.processStarted(hostCall({ sessionID, callID, tool: "bash" }))
    },

    async "tool.execute.after"({ args, ...context }, result) {
      const call = hostCall(context)
      if (kindOf(call.tool) === "run") await app.attempt("follow a command", () => commandReturned(call, args, result))
      if (call.tool === mirror?.name) {
        // The host's answer says that the list was taken, so whatever the plan did not take must be added to it.
        const news = await run(mirror, args, context).then(
          ({ news }) => news,
          (error) => {
            if (error instanceof Refusal) return error.message
            app.events.emit("warning", `Could not copy the todo list. ${messageOf(error)}`)
            return undefined
          },
        )
        if (news) result.output += `\n\n${news}`
      }
      await calls.ended(call)
    },

    async event({ event: { type, properties } }) {
      if (type === "session.error" && properties.sessionID && properties.error?.name === "MessageAbortedError")
        calls.order.giveUp(INTERRUPTED, properties.sessionID)
      if (type === "session.idle") await calls.turnEnded(properties.sessionID)
      if (type !== "message.part.updated" || properties.part.type !== "tool") return
      const { sessionID, messageID, callID: id, tool, state } = properties.part
      const call = { sessionID, messageID, id }
      if (state.status === "pending" || state.status === "running") calls.order.announce({ ...call, tool })
      if (state.status === "running") calls.order.noteInput(call, state.input)
      if (state.status === "completed") await calls.ended(call)
      // No hook tells of a call that fails.
      if (state.status === "error") await calls.ended(call, state.metadata?.interrupted ? undefined : state.error)
    },
  }
}

export function skillHooks(skill: Skill | undefined): Hooks {
  if (!skill) return {}
  return {
    async config(config) {
      const { skills } = config as { skills?: { paths?: string[] } }
      Object.assign(config, { skills: { ...skills, paths: [...(skills?.paths ?? []), dirname(skill.path)] } })
    },
  }
}

function commandResult({ output, metadata }: ShellResult): CommandResult {
  const { exit = null, truncated = false, outputPath } = metadata ?? {}
  return { exit, timedOut: false, output: output.replace(/^\(no output\)/, ""), truncated, outputFile: outputPath }
}
