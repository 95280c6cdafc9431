import type { Plugin } from "@opencode/plugin"
import type { App } from "../../app/app.ts"
import { messageOf } from "../../common/errors.ts"
import { Logbook } from "../../rpc.ts"
import { ViewRpc } from "./view-rpc.ts"

/** Serves the views over RPC, and tells the TUI when they have something new. */
export async function serveViews(ctx: Plugin.Context, app: App): Promise<void> {
  const { plan, edit, ...ownViews } = app.views
  await ctx.rpc.register(ViewRpc, ownViews)
  const { events } = await ctx.rpc.register(Logbook, {
    plan,
    // The host hides the message of an error that is thrown.
    edit: (input, { error }) => edit(input).catch((cause) => error("refused", messageOf(cause), {})),
  })
  // It fails only while the host shuts down.
  const announce = ({ sessionID }: { sessionID: string }) => void events.emit("changed", { sessionID }).catch(() => {})
  app.events.on("plan.changed", announce).on("research.logged", announce)
}
