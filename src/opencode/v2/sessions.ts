// What we ask OpenCode 2 about a session.
import type { Plugin } from "@opencode/plugin"
import type { Origin, TodoCall } from "../../app/host.ts"
import type { Prompt } from "../../plan/store/context-log.ts"
import type { Stop } from "../conversation/auto-continue.ts"

/** A message that a fork copied has such an id, ending in its place in the source's events. */
const COPIED_ID = /^msg_.+_(\d+)$/
const ID_TIME_WRAP = 2 ** 36

export class Sessions {
  private readonly owned = new Set<string>()

  constructor(
    private readonly ctx: Plugin.Context,
    private readonly promptsOf: (sessionID: string) => Promise<readonly Prompt[]>,
  ) {}

  /** Every project's instance gets every event, and some events do not say whose they are. */
  async owns(sessionID: string, location?: { directory: string }): Promise<boolean> {
    if (this.owned.has(sessionID)) return true
    const where = location ?? (await this.find(sessionID))?.location
    if (where?.directory === this.ctx.location.directory) this.owned.add(sessionID)
    return this.owned.has(sessionID)
  }

  /** Returns whether it was known to be ours. */
  disown(sessionID: string): boolean {
    return this.owned.delete(sessionID)
  }

  async origin(sessionID: string): Promise<Origin | undefined> {
    const session = await this.find(sessionID)
    if (!session?.fork) return undefined
    const { sessionID: source, boundary } = session.fork
    const at = boundary.type === "before" ? await this.timeOf(source, boundary.messageID) : session.time.created
    return { sessionID: source, at }
  }

  async todoCalls(sessionID: string): Promise<TodoCall[]> {
    return (await this.messages(sessionID))
      .flatMap((message) => (message.type === "assistant" ? message.content : []))
      .flatMap((part) =>
        part.type === "tool" && part.name === "todowrite" && part.state.status === "completed"
          ? { id: part.id, at: part.time.created, input: part.state.input }
          : [],
      )
  }

  /** When a message was made. The host shows none from before a compaction, so then its id must tell. */
  async timeOf(sessionID: string, messageID: string): Promise<number> {
    const message = (await this.messages(sessionID)).find(({ id }) => id === messageID)
    if (message) return message.time.created
    const prompts = await this.promptsOf(sessionID)
    const place = COPIED_ID.exec(messageID)?.[1]
    // Prompts are recorded once there is a plan, so one without a record came before all changes.
    if (place) return prompts.findLast(({ seq }) => seq <= Number(place))?.at ?? 0
    return prompts.find(({ id }) => id === messageID)?.at ?? timeInID(messageID)
  }

  async howItStopped(sessionID: string): Promise<Omit<Stop, "pending"> | undefined> {
    const last = (await this.messages(sessionID)).findLast((message) => message.type === "assistant")
    if (last?.type !== "assistant" || last.error) return undefined
    const lastWords = last.content.findLast((part) => part.type === "text")?.text ?? ""
    return { agent: last.agent, subagent: Boolean((await this.find(sessionID))?.parentID), lastWords }
  }

  async stagedUndo(sessionID: string): Promise<string | undefined> {
    return (await this.ctx.session.get({ sessionID })).revert?.messageID
  }

  // A plan may be asked for under an id that the host does not know, or no longer knows.
  private find(sessionID: string) {
    return this.ctx.session.get({ sessionID }).catch(() => undefined)
  }

  private messages(sessionID: string): ReturnType<Plugin.Context["session"]["context"]> {
    return this.ctx.session.context({ sessionID }).catch(() => [])
  }
}

/** An ordinary id starts with the low 36 bits of its creation time. This is the latest time that fits them. */
function timeInID(messageID: string): number {
  const lowBits = Number.parseInt(messageID.slice("msg_".length).slice(0, 9), 16)
  return Date.now() - ((Date.now() - lowBits) % ID_TIME_WRAP)
}
