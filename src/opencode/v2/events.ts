// Tells the plugin what happens in this project's sessions.
import type { Plugin } from "@opencode/plugin"
import type { LogbookPlugin } from "../plugin.ts"
import type { Sessions, StagedUndo } from "./sessions.ts"
import { EVENT_TYPES, type HostEvent, signalsOf } from "./signals.ts"
import type { Follower } from "./subscription.ts"

const SESSION_EVENTS = [
  ...EVENT_TYPES,
  "session.forked",
  "session.moved",
  "session.inbox.delivered",
  "session.revert.staged",
  "session.revert.cleared",
  "session.revert.committed",
] as const

export async function followEvents(ctx: Plugin.Context, plugin: LogbookPlugin, sessions: Sessions): Promise<Follower> {
  const { plans, attempt } = plugin.app

  async function takeSignals(event: HostEvent): Promise<void> {
    for (const signal of signalsOf(event)) {
      const { type, sessionID } = signal
      if (type === "deleted" ? sessions.disown(sessionID) : await sessions.owns(sessionID, event.location)) {
        await plugin.take(signal)
      } else if (type === "deleted") plugin.removeFiles(sessionID) // Its own project may not be open.
    }
  }

  function followUndo(sessionID: string, { messageID, files = [] }: StagedUndo): Promise<void> {
    return plans.undoStaged(sessionID, messageID, { files: files.map(({ file }) => file) })
  }

  async function followConversation(event: HostEvent): Promise<unknown> {
    const ifOwned = async (sessionID: string, follow: (sessionID: string) => Promise<unknown>) =>
      (await sessions.owns(sessionID, event.location)) && follow(sessionID)
    switch (event.type) {
      case "session.forked":
        return ifOwned(event.data.sessionID, (sessionID) => plans.store(sessionID))
      case "session.revert.staged":
        return ifOwned(event.data.sessionID, async (sessionID) => {
          await attempt("keep the findings", () => plugin.app.research?.afterUndo())
          await followUndo(sessionID, event.data.revert)
        })
      case "session.revert.cleared":
      case "session.revert.committed":
        return ifOwned(event.data.sessionID, (sessionID) =>
          plans.undoEnded(sessionID, event.type === "session.revert.committed"),
        )
      case "session.inbox.delivered":
        return ifOwned(event.data.sessionID, async (sessionID) => {
          const store = await plans.store(sessionID)
          const prompt = { at: event.created, id: event.data.inboxID, seq: event.durable.seq }
          if (!store.isNew())
            store.context.add({ type: "prompt", ...prompt, revision: (await store.recordOutsideEdits()).revision })
        })
      case "session.moved":
        return sessions.disown(event.data.sessionID)
      default:
        return undefined
    }
  }

  let handling: Promise<unknown> = Promise.resolve()
  function take(event: HostEvent): void {
    // Not in turn with the rest: a tool call may be waiting for it.
    if (event.type === "session.step.started") sessions.places.record(event.data.assistantMessageID, event.durable.seq)
    const handle = () => takeSignals(event).then(() => followConversation(event))
    handling = handling.then(() => attempt(`follow ${event.type}`, handle))
  }

  // An undo's events may come after this hook, or have come while the plugin was off. The session itself knows.
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    await handling
    await attempt("check for an undo", async () => {
      const undo = await sessions.undoOf(sessionID)
      if (undo) await followUndo(sessionID, undo)
      await plans.undoEnded(sessionID, undo !== undefined)
    })
    await plugin.prompted(sessionID, { id: messageID, text: prompt.text })
  })
  return { types: SESSION_EVENTS, take }
}
