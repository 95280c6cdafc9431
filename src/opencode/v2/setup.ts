// Wires the server half to OpenCode 2, which calls `setup` once for each project.
import type { Plugin } from "@opencode/plugin"
import { readSettings } from "../../app/config/settings.ts"
import { LogbookPlugin } from "../plugin.ts"
import { ToolCalls } from "../tool-calls.ts"
import { followCalls } from "./calls.ts"
import { followEvents } from "./events.ts"
import { Guards } from "./guards.ts"
import { hookIdle } from "./idle.ts"
import { hookRequests } from "./requests.ts"
import { serveViews } from "./serve.ts"
import { Sessions } from "./sessions.ts"
import { recordSteps } from "./steps.ts"
import { subscribe } from "./subscription.ts"
import { addSkill, addTools } from "./tools.ts"
import { serveRuns } from "./worker.ts"

export async function setup(ctx: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
  const settings = await readSettings(ctx.options, 2, ctx.location.directory)
  if (!settings.options.enabled) return undefined

  const sessions = new Sessions(ctx)
  const plugin = await LogbookPlugin.start(ctx.location.directory, settings, sessions, (message) =>
    console.warn(`logbook: ${message}`),
  )

  const { app } = plugin
  const [calls, guards, { places }] = [new ToolCalls(app), new Guards(ctx, settings.options.runCommands), sessions]
  app.events.on("session.prompted", () => guards.forget())

  await serveViews(ctx, app)
  const followers = [
    await followEvents(ctx, plugin, sessions),
    recordSteps(app, sessions),
    await followCalls(ctx, { calls, guards, places, attempt: app.attempt }),
  ]
  subscribe(ctx, followers, calls.order.closed, app.attempt)
  await addTools(ctx, app, { calls, guards, places })
  await serveRuns({ ctx, plugin, calls, guards })
  await addSkill(ctx, await plugin.skill())
  await hookRequests(ctx, plugin, sessions)
  await hookIdle(ctx, plugin, sessions)
  return () => {
    calls.order.close()
    return plugin.close()
  }
}
