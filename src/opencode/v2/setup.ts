// Wires the server half to OpenCode 2, which calls `setup` once for each project.
import type { Plugin } from "@opencode/plugin"
import { readSettings } from "../../app/config/settings.ts"
import { LogbookPlugin } from "../plugin.ts"
import { ToolCalls } from "../tool-calls.ts"
import { followEvents } from "./events.ts"
import { Guards } from "./guards.ts"
import { hookIdle } from "./idle.ts"
import { hookRequests } from "./requests.ts"
import { serveViews } from "./serve.ts"
import { Sessions } from "./sessions.ts"
import { recordSteps } from "./steps.ts"
import { addSkill, addTools } from "./tools.ts"
import { serveRuns } from "./worker.ts"

export async function setup(ctx: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
  const settings = await readSettings(ctx.options, 2, ctx.location.directory)
  if (!settings.options.enabled) return undefined

  const sessions = new Sessions(ctx)
  const plugin = await LogbookPlugin.start(ctx.location.directory, settings, sessions, (message) =>
    console.warn(`logbook: ${message}`),
  )

  await serveViews(ctx, plugin.app)
  const stopFollowing = await followEvents(ctx, plugin, sessions)
  const stopRecording = recordSteps(ctx, plugin.app, sessions)
  const [calls, guards] = [new ToolCalls(plugin.app), new Guards(ctx, settings.options.runCommands)]
  plugin.app.events.on("session.prompted", () => guards.forget())
  await addTools(ctx, plugin.app, { calls, guards, places: sessions.places })
  await serveRuns({ ctx, plugin, calls, guards })
  await addSkill(ctx, await plugin.skill())
  await hookRequests(ctx, plugin, sessions)
  await hookIdle(ctx, plugin, sessions)
  return () => {
    stopFollowing()
    stopRecording()
    calls.order.close()
    return plugin.close()
  }
}
