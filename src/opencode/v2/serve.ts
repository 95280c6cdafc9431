import type { Plugin } from "@opencode/plugin"
import type { Views } from "../../app/views.ts"
import { messageOf } from "../../common/errors.ts"
import { Logbook } from "../../rpc.ts"
import { ViewRpc } from "./view-rpc.ts"

/** Serves the views over RPC. Returns the function that announces a change. */
export async function serveViews(ctx: Plugin.Context, views: Views): Promise<(sessionID: string) => void> {
  const { plan, edit, ...ownViews } = views
  await ctx.rpc.register(ViewRpc, ownViews)
  const { events } = await ctx.rpc.register(Logbook, {
    plan,
    // The host hides the message of an error that is thrown.
    edit: (input, { error }) => edit(input).catch((cause) => error("refused", messageOf(cause), {})),
  })
  // It fails only while the host shuts down.
  return (sessionID) => void events.emit("changed", { sessionID }).catch(() => {})
}
