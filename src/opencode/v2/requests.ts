// Puts the briefing into each model request, unless a cap on spending refuses that request.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionRequestMessage } from "@opencode/plugin/promise/session"
import { todowriteDescription } from "../../app/tools/todowrite.ts"
import { toolsThat } from "../../common/tool-kinds.ts"
import type { Round } from "../conversation/briefing.ts"
import { withNotes } from "../conversation/reminder.ts"
import type { LogbookPlugin } from "../plugin.ts"
import { withoutSkill } from "../skill.ts"
import { messageFormat } from "./message-format.ts"
import { toMessages } from "./messages.ts"
import type { Sessions } from "./sessions.ts"

export async function hookRequests(ctx: Plugin.Context, plugin: LogbookPlugin, sessions: Sessions): Promise<void> {
  /** What a person has asked for outside a turn is never refused. */
  async function isCapped(kind: string, sessionID: string): Promise<boolean> {
    const isAsked = () => sessions.isManualCompaction(sessionID)
    if (kind === "compaction" && (await plugin.app.attempt("read a compaction", isAsked))) return false
    return kind !== "generate" && plugin.caps.refuses(sessionID)
  }

  for (const kind of ["context", "compaction", "generate"] as const) {
    await ctx.session.hook(kind, async (request) => {
      const { sessionID } = request
      if (await isCapped(kind, sessionID))
        await plugin.app.attempt("stop the agent", () => ctx.session.interrupt({ sessionID }))
      else await plugin.app.attempt("brief the model", () => brief(plugin, request, kind !== "context"))
    })
  }
}

async function brief(plugin: LogbookPlugin, request: SessionContext, aside: boolean): Promise<void> {
  const { sessionID, messages, tools } = request
  const ours = tools.todowrite?.description === todowriteDescription(true)
  if (ours && tools.todowrite && !tools.tasks) tools.todowrite.description = todowriteDescription(false)

  const round: Round = {
    sessionID,
    aside,
    messages: toMessages(messages),
    compacted: messages.slice(0, 2).some(isCheckpoint),
    mayCall: (tool) => tool in tools,
  }
  const lastReply = messages.findLast(({ role }) => role === "assistant")?.content ?? []
  const lastCalls = lastReply.flatMap((part) => (part.type === "tool-call" ? part.name : []))
  plugin.autoContinue.beforeRound(round, { workTools: toolsThat("edit", "run"), lastCalls })
  const briefing = await plugin.brief(round)
  if (!briefing) return
  if (briefing.hidesSkill) request.system = request.system.map((part) => ({ ...part, text: withoutSkill(part.text) }))
  for (const text of briefing.system) request.system.push({ type: "text", text })
  request.messages = withNotes(messages, briefing.notes, messageFormat, aside)
}

function isCheckpoint({ content: [first] }: SessionRequestMessage): boolean {
  return first?.type === "compaction" || (first?.type === "text" && first.text.startsWith("<conversation-checkpoint>"))
}
