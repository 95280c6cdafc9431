// Follows every tool call of this project's sessions: for their order, and for the agent's own runs of a check.
import type { Plugin } from "@opencode/plugin"
import type { App } from "../../app/app.ts"
import type { CallOrder } from "../call-order.ts"
import { Observer } from "../observer.ts"
import type { Places } from "./places.ts"
import { commandResult, outputFiles } from "./shell.ts"

const REJECTED = "The user rejected another call of this message, so nothing was run for this one."

export async function followCalls(ctx: Plugin.Context, app: App, places: Places, order: CallOrder): Promise<void> {
  const holders = new Set(app.tools.filter(({ commands }) => commands).map(({ name }) => name))
  const observer = app.runsCommands ? undefined : new Observer(app)

  await ctx.tool.hook("execute.before", async (call) => {
    await order.arrive(call, holders.has(call.tool))
    observer?.started(call)
  })
  await ctx.tool.hook("execute.after", async (call) => {
    if (observer && call.tool === "shell" && call.status === "completed") {
      await observer.shellEnded(call, await places.of(call.messageID), call.input, commandResult(call.result.output))
    }
    order.end(call)
  })

  void app.attempt("follow the tool calls", async () => {
    const types = ["session.tool.failed", "permission.replied", "form.cancelled", "shell.created"] as const
    for await (const { type, data } of ctx.event.subscribe({ types, signal: order.closed })) {
      if (type === "shell.created") outputFiles.set(data.info.id, data.info.file)
      // No hook tells of a call that names no tool, or that another plugin has stopped.
      else if (type === "session.tool.failed") order.end({ ...data, messageID: data.assistantMessageID })
      // The host ends a rejected call only after all others, so waiting for it would never end.
      else if (type === "form.cancelled" || data.reply === "reject") order.giveUp(data.sessionID, REJECTED)
    }
  })
}
