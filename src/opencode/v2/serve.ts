import type { Plugin } from "@opencode/plugin"
import type { App } from "../../app/app.ts"
import { messageOf } from "../../common/errors.ts"
import { Logbook } from "../../rpc.ts"
import { viewRpc } from "./view-rpc.ts"

/** Serves the views over RPC, and tells the TUI when they have something new. */
export async function serveViews(ctx: Plugin.Context, app: App): Promise<void> {
  const { plan, edit } = app.views
  const handlers = Object.entries(app.views).map(([name, view]) => [name, refusing<never, unknown>(view)])
  await ctx.rpc.register(viewRpc(Object.keys(app.views)), Object.fromEntries(handlers))
  const { events } = await ctx.rpc.register(Logbook, { plan, edit: (input, context) => refusing(edit)(input, context) })
  // It fails only while the host shuts down.
  const announce = ({ sessionID }: { sessionID: string }) => void events.emit("changed", { sessionID }).catch(() => {})
  app.events.on("plan.changed", announce).on("research.changed", announce)
}

/** The host hides the message of an error that is thrown, so it is returned as the error `refused`. */
export function refusing<Input, Output>(view: (input: Input) => Promise<Output>) {
  return <Failure>(input: Input, { error }: { error(type: "refused", message: string, data: object): Failure }) =>
    view(input).catch((cause) => error("refused", messageOf(cause), {}))
}
