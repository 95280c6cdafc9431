// OpenCode 2 tells when an agent is about to stop, and what it leaves running. A message that `autoContinue` adds then
// continues the same turn.
import type { Plugin } from "@opencode/plugin"
import * as v from "valibot"
import type { LogbookPlugin } from "../plugin.ts"
import type { Sessions } from "./sessions.ts"

/** The part of the host's `/goal` that we ask about. */
const Goal = {
  id: "opencode.goal",
  methods: {
    get: {
      input: v.object({ sessionID: v.string() }),
      output: v.nullable(v.object({ status: v.string(), updatedAt: v.number() })),
    },
  },
  events: {},
} as const

export async function hookIdle(ctx: Plugin.Context, plugin: LogbookPlugin, sessions: Sessions): Promise<void> {
  // The host may have its goals turned off.
  const goalOf = (sessionID: string) =>
    ctx
      .rpc(Goal)
      .get({ sessionID })
      .catch(() => undefined)

  await ctx.session.hook("experimental.idle", async ({ sessionID, background }) => {
    await plugin.app.attempt("follow the background commands", async () => {
      const own = background.flatMap((work) => (work.kind === "shell" && work.sessionID === sessionID ? work : []))
      const stop = own.length > 0 ? await sessions.howItStopped(sessionID) : undefined
      plugin.backgroundWaits.stopping(sessionID, stop && !stop.subagent ? own : [], stop?.lastWords ?? "")
    })
    const text = await plugin.autoContinue.stopped(sessionID, async () => {
      const stop = await sessions.howItStopped(sessionID)
      return stop && { ...stop, pending: background.length > 0, goal: await goalOf(sessionID) }
    })
    if (!text) return
    const description = "Continuing with the open tasks (automatic)"
    await plugin.app.attempt("continue the agent", () => ctx.session.synthetic({ sessionID, text, description }))
  })
}
