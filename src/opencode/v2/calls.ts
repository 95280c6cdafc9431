// Tells `ToolCalls` what OpenCode 2's hooks and events say of each call.

import type { Plugin } from "@opencode/plugin"
import type { Attempt } from "../../app/attempt.ts"
import { COMMAND_TIMEOUT_MS } from "../../app/commands/execution.ts"
import { kindOf } from "../../common/tool-kinds.ts"
import type { ToolCalls } from "../tool-calls.ts"
import { resultInBackground, shellOf, stillRunning } from "./background.ts"
import type { Guards } from "./guards.ts"
import type { Places } from "./places.ts"
import { commandResult } from "./shell.ts"
import type { EventOf, Follower } from "./subscription.ts"

const REJECTED = "The user rejected another call of this message, so nothing was run for this one."
const CALL_EVENTS = [
  "session.tool.input.started",
  "session.tool.called",
  "session.tool.progress",
  "session.tool.success",
  "session.tool.failed",
  "session.execution.interrupted",
  "session.execution.succeeded",
  "permission.replied",
  "form.cancelled",
  "shell.created",
  "shell.exited",
] as const

interface Parts {
  calls: ToolCalls
  guards: Guards
  places: Places
  attempt: Attempt
}

export async function followCalls(ctx: Plugin.Context, { calls, guards, places, attempt }: Parts): Promise<Follower> {
  await ctx.tool.hook("execute.before", async ({ input, ...call }) => {
    await attempt("order a tool call", async () => calls.starting(call, input, await guards.observing()))
  })
  await ctx.tool.hook("execute.after", async (call) => {
    if (kindOf(call.tool) === "run" && call.status === "completed") {
      await attempt("follow a command", async () => {
        const { output } = call.result
        const [shell, place] = [stillRunning(output), await places.of(call.messageID)]
        if (!shell) return calls.commandReturned(call, call.input, place, commandResult(output))
        calls.commandGoesOn(call, call.input, place, () =>
          resultInBackground(shell, COMMAND_TIMEOUT_MS, calls.order.closed),
        )
      })
    }
    await calls.ended(call, call.status === "error" ? call.error.message : undefined)
  })

  function take({ type, data }: EventOf<typeof CALL_EVENTS>): void {
    if (type === "shell.created") shellOf(data.info.id).file = data.info.file
    else if (type === "shell.exited") shellOf(data.id).exited(data.exit ?? null)
    else if (type === "session.execution.interrupted" || type === "session.execution.succeeded")
      void calls.turnEnded(data.sessionID)
    else if (type === "permission.replied" || type === "form.cancelled") {
      // The host ends a rejected call only after all others, so waiting for it would never end.
      if (type === "form.cancelled" || data.reply === "reject") calls.order.giveUp(REJECTED, data.sessionID)
    } else {
      const call = { sessionID: data.sessionID, messageID: data.assistantMessageID, id: data.id }
      if (type === "session.tool.input.started") calls.order.announce({ ...call, tool: data.name })
      if (type === "session.tool.called") calls.order.noteInput(call, data.input)
      if (type === "session.tool.progress" && data.metadata.shellID) calls.processStarted(call)
      // No hook tells of a call that the provider runs, that names no tool, or that another plugin has stopped.
      if (type === "session.tool.success") void calls.ended(call)
      if (type === "session.tool.failed")
        void calls.ended(call, data.error.type === "aborted" ? undefined : data.error.message)
    }
  }
  return { types: CALL_EVENTS, take }
}
