import type { Skill as HostSkill, Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import type { App } from "../../app/app.ts"
import { type Call, type FileRequest, type Tool, wholeText } from "../../app/tools/tool.ts"
import { Refusal } from "../../common/errors.ts"
import type { Skill } from "../skill.ts"
import type { ToolCalls } from "../tool-calls.ts"
import type { Guards } from "./guards.ts"
import { permitFile } from "./permit.ts"
import type { Places } from "./places.ts"
import { runInShell } from "./shell.ts"

/** OpenCode lets this agent use the shell, and only asks it to change nothing. */
const PLAN_AGENT = "plan"

const NOW_GUARDED =
  "Another plugin has been loaded, so Logbook now runs no command. Run it in the shell, then call again."

export async function addTools(
  ctx: Plugin.Context,
  app: Pick<App, "tools">,
  { calls, guards, places }: { calls: ToolCalls; guards: Guards; places: Places },
): Promise<void> {
  /** The sessions whose latest request was for an agent that may run no check. */
  const withoutShell = new Set<string>()

  async function answer(tool: Tool, input: unknown, context: ToolContext): Promise<string> {
    const { sessionID, messageID, id, agent } = context
    const hostCall = { sessionID, messageID, id, tool: tool.name }
    const { waitForEarlierCalls, seen } = calls.turnOf(hostCall, context.signal)
    const permit = (request: FileRequest) => permitFile(ctx, context, request)
    const call: Call = { sessionID, callID: id, place: await places.of(messageID), permit, waitForEarlierCalls }

    const execute: Call["execute"] = async (command, options) => {
      await waitForEarlierCalls()
      if (await guards.lookAgain()) throw new Refusal(NOW_GUARDED)
      return calls.execute(hostCall, command, (processStarted) => {
        const onStart = () => {
          processStarted()
          options?.onStart?.()
        }
        return runInShell(ctx, { input, context }, command, { ...options, onStart })
      })
    }
    if (agent !== PLAN_AGENT && !withoutShell.has(sessionID)) {
      if (await guards.observing()) call.seen = seen
      else call.execute = execute
    }
    try {
      return wholeText(await tool.run(input, call))
    } finally {
      calls.order.end(hostCall)
    }
  }

  await ctx.tool.transform((editor) => {
    for (const tool of app.tools) {
      editor.add({
        name: tool.name,
        description: tool.description,
        input: unchecked(tool.schema),
        options: { codemode: false },
        execute: async (input, context) => ({ content: await answer(tool, input, context) }),
      })
    }
  })
  // Side requests too, since they share the cache.
  for (const kind of ["context", "compaction", "generate"] as const) {
    await ctx.session.hook(kind, async ({ sessionID, agent, tools }) => {
      const mayRun = agent !== PLAN_AGENT && "shell" in tools
      if (kind === "context" && mayRun) withoutShell.delete(sessionID)
      if (kind === "context" && !mayRun) withoutShell.add(sessionID)
      const observing = await guards.observing()
      for (const { name, commands, description, whileObserving } of app.tools) {
        const offered = tools[name]
        if (!mayRun && commands === "required") delete tools[name]
        else if (observing && whileObserving && offered?.description === description)
          offered.description = whileObserving
      }
    })
  }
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
