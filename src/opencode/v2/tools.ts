import type { Skill as HostSkill, Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import type { App } from "../../app/app.ts"
import { type Call, type FileRequest, type Tool, wholeText } from "../../app/tools/tool.ts"
import { CallOrder } from "../call-order.ts"
import type { Skill } from "../skill.ts"
import { followCalls } from "./calls.ts"
import { permitFile } from "./permit.ts"
import type { Sessions } from "./sessions.ts"
import { runInShell } from "./shell.ts"

/** OpenCode lets this agent use the shell, and only asks it to change nothing. */
const PLAN_AGENT = "plan"

/** Returns the function that stops following the calls' order. */
export async function addTools(ctx: Plugin.Context, app: App, { places }: Sessions): Promise<() => void> {
  const order = new CallOrder()
  /** The sessions whose latest request was for an agent that we run no command for. */
  const withoutShell = new Set<string>()

  async function execute(tool: Tool, input: unknown, context: ToolContext): Promise<string> {
    const { sessionID, messageID, id, agent } = context
    const turn = order.claim({ sessionID, messageID, id, tool: tool.name })
    const waitForEarlierCalls = () => turn.waitForEarlierCalls(context.signal)
    const permit = (request: FileRequest) => permitFile(ctx, context, request)
    const call: Call = { sessionID, callID: id, place: await places.of(messageID), permit, waitForEarlierCalls }
    if (app.runsCommands && agent !== PLAN_AGENT && !withoutShell.has(sessionID)) {
      call.execute = async (command, options) => {
        await waitForEarlierCalls()
        const startedAt = Date.now()
        const result = await runInShell(ctx, { input, context }, command, options)
        return { command, result, startedAt, seconds: (Date.now() - startedAt) / 1000 }
      }
    }
    try {
      return wholeText(await tool.run(input, call))
    } finally {
      turn.end()
    }
  }

  await ctx.tool.transform((editor) => {
    for (const tool of app.tools) {
      editor.add({
        name: tool.name,
        description: tool.description,
        input: unchecked(tool.schema),
        options: { codemode: false },
        execute: async (input, context) => ({ content: await execute(tool, input, context) }),
      })
    }
  })
  // Side requests too, since they share the cache.
  for (const kind of ["context", "compaction", "generate"] as const) {
    await ctx.session.hook(kind, ({ sessionID, agent, tools }) => {
      const mayRun = agent !== PLAN_AGENT && "shell" in tools
      if (kind === "context") withoutShell[mayRun ? "delete" : "add"](sessionID)
      if (!mayRun) for (const { name, commands } of app.tools) if (commands === "required") delete tools[name]
    })
  }
  await followCalls(ctx, app, places, order)
  return () => order.close()
}

export async function addSkill(ctx: Plugin.Context, skill: Skill | undefined): Promise<void> {
  if (skill) await ctx.skill.transform((editor) => editor.add({ id: skill.name, ...skill } as HostSkill.Info))
}

/** A Standard Schema that shows the model `schema` and lets any input through: the host would refuse what we repair. */
function unchecked(schema: Tool["schema"]) {
  const jsonSchema = { input: () => schema, output: () => schema }
  return {
    "~standard": { version: 1, vendor: "logbook", validate: (value: unknown) => ({ value }), jsonSchema },
  } as const
}
