// Puts the briefing into each model request. The host offers the messages and the system prompt in two hooks.
import type { Hooks } from "@opencode-ai/plugin"
import QuickLRU from "quick-lru"
import type { Briefing, Round } from "../conversation/briefing.ts"
import { withNotes } from "../conversation/reminder.ts"
import type { LogbookPlugin } from "../plugin.ts"
import { withoutSkill } from "../skill.ts"
import { messageFormat } from "./message-format.ts"
import { type StoredMessage, toMessage } from "./messages.ts"
import type { Sessions } from "./sessions.ts"

/** A briefing is needed only until it is sent, or retried. This many sessions may be at that point. */
const MOST_UNDER_WAY = 256

export function requestHooks(plugin: LogbookPlugin, sessions: Sessions): Hooks {
  const compacting = new Set<string>()
  const underWay = new QuickLRU<string, Briefing>({ maxSize: MOST_UNDER_WAY })

  async function brief(messages: StoredMessage[]): Promise<void> {
    const prompt = messages.map(({ info }) => info).findLast((info) => info.role === "user")
    if (!prompt) return
    const { sessionID } = prompt
    const round: Round = {
      sessionID,
      aside: compacting.delete(sessionID),
      messages: messages.map(toMessage),
      compacted: messages.some(({ parts }) => parts.some(({ type }) => type === "compaction")),
      mayCall: (await plugin.app.attempt("read the agent's rules", () => sessions.mayCall(prompt))) ?? (() => true),
    }
    const lastReply = messages.findLast(({ info }) => info.role === "assistant")?.parts ?? []
    const lastCalls = lastReply.flatMap((part) => (part.type === "tool" ? part.tool : []))
    // These are the names of permissions: `edit` stands for all of the editing tools.
    plugin.autoContinue.beforeRound(round, { workTools: ["edit", "bash"], lastCalls })
    const briefing = await plugin.brief(round)
    if (!briefing) return
    underWay.set(sessionID, briefing)
    messages.splice(0, messages.length, ...withNotes(messages, briefing.notes, messageFormat(prompt)))
  }

  async function isCapped(sessionID: string): Promise<boolean> {
    const isAsked = () => sessions.isManualCompaction(sessionID)
    if (compacting.has(sessionID) && (await plugin.app.attempt("read a compaction", isAsked))) return false
    return plugin.caps.refuses(sessionID)
  }

  return {
    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID)
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      const sessionID = messages[0]?.info.sessionID
      if (sessionID && (await isCapped(sessionID))) {
        compacting.delete(sessionID)
        await plugin.app.attempt("stop the agent", () => sessions.interrupt(sessionID))
      } else await plugin.app.attempt("brief the model", () => brief(messages))
    },
    async "experimental.chat.system.transform"({ sessionID = "" }, { system }) {
      // Requests for a title or a summary come here too, but are not told of their environment.
      const briefing = system.some((text) => text.includes("<env>")) && underWay.get(sessionID)
      if (!briefing) return
      if (briefing.hidesSkill) system.splice(0, system.length, ...system.map(withoutSkill))
      // Each entry is sent as a message, and some servers take only one.
      system.push([...system.splice(-1), ...briefing.system].join("\n\n"))
    },
  }
}
