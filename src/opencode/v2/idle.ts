// Connects `autoContinue` to OpenCode 2, where a message that is added as the agent stops continues the same turn.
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
    const text = await plugin.autoContinue.stopped(sessionID, async () => {
      const stop = await sessions.howItStopped(sessionID)
      return stop && { ...stop, pending: background.length > 0, goal: await goalOf(sessionID) }
    })
    if (!text) return
    const description = "Continuing with the open tasks (automatic)"
    await plugin.app.attempt("continue the agent", () => ctx.session.synthetic({ sessionID, text, description }))
  })
}
