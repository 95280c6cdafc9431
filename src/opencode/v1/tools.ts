import { dirname, relative, sep } from "node:path"
import type { Hooks, ToolContext, ToolDefinition } from "@opencode-ai/plugin"
import type { App } from "../../app/app.ts"
import type { CommandResult } from "../../app/commands/execution.ts"
import { type Answer, type FileRequest, type Tool, wholeText } from "../../app/tools/tool.ts"
import { messageOf, Refusal } from "../../common/errors.ts"
import { realPath } from "../../common/project.ts"
import { CallOrder } from "../call-order.ts"
import { Observer } from "../observer.ts"
import type { Skill } from "../skill.ts"
import type { Sessions } from "./sessions.ts"

interface CallContext {
  sessionID: string
  /** It is there, though not in the published types. */
  callID?: string
  abort?: AbortSignal
  /** Missing for the host's own `todowrite`, of which we only get a copy. */
  ask?: ToolContext["ask"]
}

interface ShellMetadata {
  exit?: number | null
  truncated?: boolean
  outputPath?: string
}

export function toolHooks(app: App, sessions: Sessions, worktree: string): Hooks {
  const order = new CallOrder()
  const observer = new Observer(app)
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
    const turn = order.claim(call)
    const waitForEarlierCalls = () => turn.waitForEarlierCalls(context.abort ?? order.closed)
    return tool.run(input, {
      sessionID: call.sessionID,
      callID: call.id,
      place: call.place,
      permit: (request) => permit(context, request),
      waitForEarlierCalls,
    })
  }

  const define = (tool: Tool): ToolDefinition => ({
    description: tool.description,
    args: {},
    execute: (input, context) => run(tool, input, context).then(wholeText),
  })

  return {
    tool: Object.fromEntries([...offered].map(([name, tool]) => [name, define(tool)])),

    // Given as `args`, every key of a schema would be required.
    async "tool.definition"({ toolID }, output) {
      if (offered.has(toolID)) Object.assign(output, { jsonSchema: offered.get(toolID)?.schema })
    },

    async "tool.execute.before"(context) {
      observer.started(hostCall(context))
      // No call is held back here: this host would still start a held one after an interrupt.
      await order.arrive(hostCall(context), false)
    },

    async "tool.execute.after"({ args, ...context }, result) {
      const call = hostCall(context)
      if (call.tool === "bash") await observer.shellEnded(call, call.place, args, commandResult(result))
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
      order.end(call)
    },

    // No hook tells of a call that fails.
    async event({ event }) {
      const part = event.type === "message.part.updated" ? event.properties.part : undefined
      if (part?.type === "tool" && ["completed", "error"].includes(part.state.status))
        order.end({ ...part, id: part.callID })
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

function commandResult({ output, metadata }: { output: string; metadata?: ShellMetadata }): CommandResult {
  const { exit = null, truncated = false, outputPath } = metadata ?? {}
  return { exit, timedOut: false, output: output.replace(/^\(no output\)/, ""), truncated, outputFile: outputPath }
}
