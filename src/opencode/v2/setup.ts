// Wires the server half to OpenCode 2, which calls `setup` once for each project.
import type { Plugin } from "@opencode/plugin"
import type { Host } from "../../app/host.ts"
import { readOptions } from "../../app/options.ts"
import { Logbook } from "../plugin.ts"
import { followEvents } from "./events.ts"
import { hookRequests } from "./requests.ts"
import { serveViews } from "./serve.ts"
import { Sessions } from "./sessions.ts"
import { addSkill, addTools } from "./tools.ts"

export async function setup(ctx: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
  const settings = readOptions(ctx.options)
  if (!settings.options.enabled) return undefined

  const sessions = new Sessions(ctx, async (sessionID) => (await logbook.plans.store(sessionID)).context.read().prompts)
  let announce: Host["announce"] | undefined
  const logbook: Logbook = new Logbook(
    {
      directory: ctx.location.directory,
      warn: (message) => console.warn(`logbook: ${message}`),
      announce: (sessionID) => announce?.(sessionID),
      owns: (sessionID) => sessions.owns(sessionID),
      origin: (sessionID) => sessions.origin(sessionID),
      stagedUndo: (sessionID) => sessions.stagedUndo(sessionID),
      todoCalls: (sessionID) => sessions.todoCalls(sessionID),
    },
    settings,
  )

  announce = await serveViews(ctx, logbook.views)
  const stopFollowing = await followEvents(ctx, logbook, sessions)
  await addTools(ctx, logbook.tools)
  await addSkill(ctx, await logbook.skill())
  await hookRequests(ctx, logbook, sessions)
  return () => {
    stopFollowing()
    logbook.close()
  }
}
