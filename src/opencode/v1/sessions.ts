// What we ask OpenCode 1 about a session.

import type { PluginInput } from "@opencode-ai/plugin"
import QuickLRU from "quick-lru"
import type { HostSession, Origin, TodoCall } from "../../app/host.ts"
import type { Cut, Place } from "../../plan/history/place.ts"
import { askHost, isSessionID } from "../ask-host.ts"
import type { Stop } from "../conversation/nudges.ts"
import { placeOf, type StoredMessage, type UserMessage } from "./messages.ts"

/** The published types of the plugin's client are older than these. */
interface Rule {
  permission: string
  pattern: string
  action: string
}

/** The host keeps no record of a fork but this ending of its title. */
export const FORK_TITLE = /^(.+) \(fork #(\d+)\)$/

/** This many sessions may be in mid-turn at once. */
const MOST_RUNNING = 1024

export class Sessions {
  private readonly replies = new QuickLRU<string, Place>({ maxSize: MOST_RUNNING })
  private readonly hasShell = new QuickLRU<string, boolean>({ maxSize: MOST_RUNNING })
  /** The turns that we have interrupted. Between two requests, the host reports that as an ordinary end. */
  readonly interrupted = new Set<string>()
  private agents: { name: string; permission: unknown }[] | undefined

  constructor(private readonly client: PluginInput["client"]) {}

  async session(sessionID: string): Promise<HostSession | undefined> {
    const session = await this.find(sessionID)
    if (!session) return undefined
    const { title, directory, projectID, parentID } = session
    // The published types lack the cost.
    const cost = "cost" in session ? Number(session.cost) : undefined
    return { title, directory, projectID, parentID, cost }
  }

  /** The source has the title that the fork's was made from, and starts with the messages that the fork copied. */
  async origin(sessionID: string): Promise<Origin | undefined> {
    const fork = await this.find(sessionID)
    const [, title, number] = FORK_TITLE.exec(fork?.title ?? "") ?? []
    if (!fork || !title) return undefined
    const placesIn = async (id: string) =>
      (await this.messages(id)).map(({ info }) => placeOf(info)).filter(({ created }) => created < fork.time.created)
    const places = await placesIn(sessionID)
    const lastCopied = places.at(-1)?.created
    if (lastCopied === undefined) return undefined

    const sourceTitle = number === "1" ? title : `${title} (fork #${Number(number) - 1})`
    // By default the list has the latest 100 sessions. The published types lack the keys that change that.
    const query = { search: sourceTitle, limit: Number.MAX_SAFE_INTEGER, directory: fork.directory }
    const sessions = (await dataOf(() => this.client.session.list({ query }))) ?? []
    let best: (Origin & { shared: number }) | undefined
    for (const source of sessions.filter((session) => session.title === sourceTitle)) {
      const own = await placesIn(source.id)
      // Not all need match: an undo may have cut the source short since.
      const shared = own.filter(({ created }, index) => created === places[index]?.created).length
      const created = own.find((place) => place.created > lastCopied)?.created ?? fork.time.created
      if (shared > (best?.shared ?? 0)) best = { sessionID: source.id, cut: { created }, places, shared }
    }
    return best
  }

  async todoCalls(sessionID: string): Promise<TodoCall[]> {
    return (await this.messages(sessionID)).flatMap(({ info, parts }) =>
      parts.flatMap((part) =>
        part.type === "tool" && part.tool === "todowrite" && part.state.status === "completed"
          ? { id: part.callID, place: placeOf(info), at: part.state.time.start, input: part.state.input }
          : [],
      ),
    )
  }

  async hasMessage(sessionID: string, messageID: string): Promise<boolean> {
    return (await this.messages(sessionID)).some(({ info }) => info.id === messageID)
  }

  /** A quick prompt after an undo has removed the message already; then the cut lies right after the one before it. */
  async cutBefore(sessionID: string, messageID: string): Promise<Cut> {
    const messages = (await this.messages(sessionID)).map(({ info }) => info)
    const message = messages.find(({ id }) => id === messageID)
    return { created: message?.time.created ?? (messages.findLast(({ id }) => id < messageID)?.time.created ?? 0) + 1 }
  }

  /** Remembers the model's latest message. The host announces it before any of its calls starts. */
  replyStarted(message: StoredMessage["info"]): void {
    this.replies.set(message.sessionID, placeOf(message))
  }

  /** The place of the message whose calls are running. */
  currentPlace(sessionID: string): Place {
    return this.replies.get(sessionID) ?? { message: "" }
  }

  async stagedUndo(sessionID: string): Promise<string | undefined> {
    return (await this.find(sessionID))?.revert?.messageID
  }

  /** Decides as the host does: the last rule for a tool counts, and hides it if it denies every use. */
  async mayCall({ sessionID, agent, tools }: UserMessage): Promise<(tool: string) => boolean> {
    const rules = await this.rules(sessionID, agent)
    const mayCall = (tool: string) => {
      const rule = rules.findLast(({ permission }) => matches(permission, tool))
      return tools?.[tool] !== false && !(rule?.pattern === "*" && rule.action === "deny")
    }
    this.hasShell.set(sessionID, mayCall("bash"))
    return mayCall
  }

  /** As of the session's latest request. */
  mayUseShell(sessionID: string): boolean {
    return this.hasShell.get(sessionID) ?? true
  }

  /** Whether the rules let the agent whose calls are running do that without asking. */
  async allows(sessionID: string, permission: string, resource: string): Promise<boolean> {
    const path = { id: sessionID, messageID: this.currentPlace(sessionID).message }
    const info = (await dataOf(() => this.client.session.message({ path })))?.info
    const rules = info?.role === "assistant" ? await this.rules(sessionID, info.mode) : []
    const rule = rules.findLast((each) => matches(each.permission, permission) && matches(each.pattern, resource))
    return rule?.action === "allow"
  }

  private async rules(sessionID: string, agent: string): Promise<Rule[]> {
    this.agents ??= await dataOf(() => this.client.app.agents())
    const holders = [this.agents?.find(({ name }) => name === agent), await this.find(sessionID)]
    return holders.flatMap((holder) => (holder as { permission?: Rule[] } | undefined)?.permission ?? [])
  }

  async howItStopped(sessionID: string): Promise<Stop | undefined> {
    const path = { id: sessionID }
    const { info, parts = [] } = (await this.messages(sessionID, 1))[0] ?? {}
    if (info?.role !== "assistant" || info.error || info.summary) return undefined
    const children = (await dataOf(() => this.client.session.children({ path }))) ?? []
    const busy = (await dataOf(() => this.client.session.status())) ?? {}
    return {
      agent: info.mode,
      subagent: Boolean((await this.find(sessionID))?.parentID),
      pending: [path, ...children].some(({ id }) => id in busy),
      lastWords: parts.findLast((part) => part.type === "text")?.text ?? "",
    }
  }

  /** Sends a message that the screen does not show, with the agent, model and variant of the last prompt. */
  async resume(sessionID: string, text: string): Promise<void> {
    const prompt = (await this.messages(sessionID)).map(({ info }) => info).findLast((info) => info.role === "user")
    const { agent, model, tools, system } = prompt ?? {}
    // The host stores the variant with the model, but takes it beside that. The published types have neither.
    const variant = (model as { variant?: string } | undefined)?.variant
    const body = { agent, model, variant, tools, system, parts: [{ type: "text" as const, text, synthetic: true }] }
    await this.client.session.promptAsync({ path: { id: sessionID }, body, throwOnError: true })
  }

  async isManualCompaction(sessionID: string): Promise<boolean> {
    const [latest] = await this.messages(sessionID, 1)
    return latest?.parts.some((part) => part.type === "compaction" && !part.auto) ?? false
  }

  async interrupt(sessionID: string): Promise<void> {
    this.interrupted.add(sessionID)
    await this.client.session.abort({ path: { id: sessionID }, throwOnError: true })
  }

  private async find(id: string) {
    return isSessionID(id) ? dataOf(() => this.client.session.get({ path: { id } })) : undefined
  }

  private async messages(id: string, limit?: number): Promise<StoredMessage[]> {
    if (!isSessionID(id)) return []
    return (await dataOf(() => this.client.session.messages({ path: { id }, query: { limit } }))) ?? []
  }
}

/** The client throws for no status. Undefined stands for 404 alone. */
function dataOf<Data>(request: () => Promise<{ data?: Data; response: Response }>): Promise<Data | undefined> {
  return askHost(async () => {
    const { data, response } = await request()
    if (response.ok || response.status === 404) return data
    throw new Error(`status ${response.status}.`)
  })
}

function matches(wildcard: string, name: string): boolean {
  const source = wildcard.replace(/[^\w*?]/g, "\\$&").replaceAll("*", ".*")
  return new RegExp(`^${source.replaceAll("?", ".")}$`).test(name)
}
