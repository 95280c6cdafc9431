// What we ask OpenCode 2 about a session.

import type { Plugin } from "@opencode/plugin"
import QuickLRU from "quick-lru"
import type { Host, HostSession, Origin, TodoCall } from "../../app/host.ts"
import type { Cut } from "../../plan/history/place.ts"
import { planFiles } from "../../plan/paths.ts"
import { readHistory } from "../../plan/reader.ts"
import { ContextLog } from "../../plan/store/context-log.ts"
import { askHost, isSessionID } from "../ask-host.ts"
import type { Stop } from "../conversation/nudges.ts"
import { placeInID } from "./messages.ts"
import { Places } from "./places.ts"

const ID_TIME_WRAP = 2 ** 36

export interface StagedUndo {
  messageID: string
  /** Those that the host has restored. */
  files?: readonly { file: string }[]
}

export class Sessions implements Host {
  readonly places = new Places()
  /** Every directory's plugin hears of every session, and must not ask the host each time. */
  private readonly foreign = new QuickLRU<string, true>({ maxSize: 1000 })
  private readonly owned = new Set<string>()

  constructor(private readonly ctx: Plugin.Context) {}

  /** Every project's instance gets every event, and some events do not say whose they are. */
  async owns(sessionID: string, location?: { directory: string }): Promise<boolean> {
    if (this.owned.has(sessionID)) return true
    if (!location && this.foreign.has(sessionID)) return false
    const where = location ?? (await this.find(sessionID))?.location
    if (where?.directory === this.ctx.location.directory) this.owned.add(sessionID)
    else if (where) this.foreign.set(sessionID, true)
    return this.owned.has(sessionID)
  }

  /** Returns whether it was known to be ours. */
  disown(sessionID: string): boolean {
    this.foreign.delete(sessionID)
    return this.owned.delete(sessionID)
  }

  async session(sessionID: string): Promise<HostSession | undefined> {
    const session = await this.find(sessionID)
    if (!session) return undefined
    const { title = "", location, projectID, parentID } = session
    return { title, directory: location.directory, projectID, parentID, cost: session.cost }
  }

  async origin(sessionID: string): Promise<Origin | undefined> {
    const session = await this.find(sessionID)
    if (!session?.fork) return undefined
    const { sessionID: source, boundary } = session.fork
    const places = (await this.messages(sessionID)).map(({ id }) => placeInID(id))
    const lastCopied = places.findLast(({ seq }) => seq)?.seq
    const whole = {
      seq: lastCopied && lastCopied + 1,
      created: session.time.created,
      revision: Number.POSITIVE_INFINITY,
    }
    const cut = boundary.type === "before" ? await this.cutBefore(source, boundary.messageID) : whole
    return { sessionID: source, cut, places }
  }

  async todoCalls(sessionID: string): Promise<TodoCall[]> {
    const messages = await this.messages(sessionID)
    if (messages[0]?.type === "compaction") {
      const { readTodoCalls } = await import("../../sessions/database/todo-calls.ts")
      return readTodoCalls(sessionID).map(({ id, message, at, input }) => ({
        id,
        place: placeInID(message),
        at,
        input,
      }))
    }
    return messages.flatMap((message) =>
      (message.type === "assistant" ? message.content : []).flatMap((part) =>
        part.type === "tool" && part.name === "todowrite" && part.state.status === "completed"
          ? { id: part.id, place: placeInID(message.id), at: part.time.created, input: part.state.input }
          : [],
      ),
    )
  }

  /** The host shows no message from before a compaction, so the context log keeps each prompt's place. */
  async cutBefore(sessionID: string, messageID: string): Promise<Cut> {
    const { prompts } = new ContextLog(planFiles(sessionID).context).read()
    const copied = placeInID(messageID).seq
    const prompt = prompts.findLast(({ id, seq }) => (copied ? seq <= copied : id === messageID))
    const messages = await this.messages(sessionID)
    const index = messages.findIndex(({ id }) => id === messageID)
    // Prompts are recorded once there is a plan, so a copied one without a record precedes all changes.
    const created = messages[index]?.time.created ?? prompt?.at ?? (copied ? 0 : timeInID(messageID))
    const seq = copied ?? prompt?.seq ?? firstChangeIn(sessionID, index < 0 ? [] : messages.slice(index))
    return { seq, created, revision: prompt?.revision }
  }

  /** A message from before the last compaction cannot be seen, and is taken to be there. */
  async hasMessage(sessionID: string, messageID: string): Promise<boolean> {
    const messages = await this.messages(sessionID)
    if (messages.some(({ id }) => id === messageID)) return true
    const [first] = messages
    return first?.type === "compaction" && first.time.created > (await this.cutBefore(sessionID, messageID)).created
  }

  async howItStopped(sessionID: string): Promise<Omit<Stop, "pending"> | undefined> {
    const last = (await this.messages(sessionID)).findLast((message) => message.type === "assistant")
    if (last?.type !== "assistant" || last.error) return undefined
    const lastWords = last.content.findLast((part) => part.type === "text")?.text ?? ""
    return { agent: last.agent, subagent: Boolean((await this.find(sessionID))?.parentID), lastWords }
  }

  async isManualCompaction(sessionID: string): Promise<boolean> {
    const latest = (await this.messages(sessionID)).at(-1)
    return latest?.type === "compaction" && latest.reason === "manual"
  }

  async stagedUndo(sessionID: string): Promise<string | undefined> {
    return (await this.undoOf(sessionID))?.messageID
  }

  async undoOf(sessionID: string): Promise<StagedUndo | undefined> {
    return (await this.find(sessionID))?.revert
  }

  private find(sessionID: string) {
    return ifExists(sessionID, () => this.ctx.session.get({ sessionID }))
  }

  private async messages(sessionID: string): ReturnType<Plugin.Context["session"]["context"]> {
    return (await ifExists(sessionID, () => this.ctx.session.context({ sessionID }))) ?? []
  }
}

/** Undefined if the host does not know the session, or no longer does. */
async function ifExists<Answer>(sessionID: string, ask: () => Promise<Answer>): Promise<Answer | undefined> {
  const unlessMissing = (error: unknown) => {
    if (error instanceof Error && error.name === "Session.NotFoundError") return undefined
    throw error
  }
  return isSessionID(sessionID) ? askHost(() => ask().catch(unlessMissing)) : undefined
}

/** The `seq` of the first of these messages that changed the plan. */
function firstChangeIn(sessionID: string, messages: readonly { id: string }[]): number | undefined {
  const ids = new Set(messages.map(({ id }) => id))
  return readHistory(sessionID).find(({ place }) => place && ids.has(place.message))?.place?.seq
}

/** An ordinary id starts with the low 36 bits of its creation time. This is the latest time that fits them. */
function timeInID(messageID: string): number {
  const lowBits = Number.parseInt(messageID.slice("msg_".length).slice(0, 9), 16)
  return Date.now() - ((Date.now() - lowBits) % ID_TIME_WRAP)
}
