// A model that writes "edit, run, edit" in one message means that order, but OpenCode starts all of the calls at once.
// So a call of ours waits for the message's earlier calls before it runs a command, and the later calls wait for it.
import { once } from "node:events"
import type { Plugin } from "@opencode/plugin"
import type { App } from "../../app/app.ts"
import { Recent } from "../../common/recent.ts"

const MOST_SESSIONS = 1024
const REJECTED = "The user rejected another call of this message, so nothing was run for this one."
const RELOADED = "Logbook was reloaded, so nothing was run for this call. Send it again."

interface HostCall {
  sessionID: string
  messageID: string
  id: string
  tool: string
}

interface OrderedCall {
  tool: string
  holdsLaterCalls: boolean
  /** One of our tools has taken it up, and will end it. */
  claimed?: true
  ended: Promise<void>
  end(): void
}

interface Message {
  id: string
  /** By id, in the order in which the model wrote them. The host runs only the first of several with one id. */
  calls: Map<string, OrderedCall>
  /** Aborted once the end of an earlier call may never be heard of. */
  lost: AbortController
}

export interface Turn {
  waitForEarlierCalls(interrupted: AbortSignal): Promise<void>
  end(): void
}

export class CallOrder {
  /** Each session's latest message. */
  private readonly messages = new Recent<string, Message>(MOST_SESSIONS)
  private readonly closed = new AbortController()

  async follow(ctx: Plugin.Context, { tools, attempt }: App): Promise<void> {
    const holders = new Set(tools.filter(({ commands }) => commands).map(({ name }) => name))
    await ctx.tool.hook("execute.before", (call) => this.arrive(call, holders.has(call.tool)))
    await ctx.tool.hook("execute.after", (call) => {
      const known = this.find(call)
      // The calls that a script of the host's `execute` tool makes come under that tool's id.
      if (known?.tool === call.tool) known.end()
    })
    void attempt("follow the tool calls", async () => {
      const types = ["session.tool.failed", "permission.replied", "form.cancelled"] as const
      for await (const { type, data } of ctx.event.subscribe({ types, signal: this.closed.signal })) {
        // No hook tells of a call that names no tool, or that another plugin has stopped.
        if (type === "session.tool.failed") this.find({ ...data, messageID: data.assistantMessageID })?.end()
        // The host ends a rejected call only after all others, so waiting for it would never end.
        else if (type === "form.cancelled" || data.reply === "reject") this.giveUp(data.sessionID, REJECTED)
      }
    })
  }

  /** For a tool of ours that starts on a call. It must end the turn. */
  claim(call: HostCall): Turn {
    const own = this.find(call)
    const message = own && this.messages.get(call.sessionID)
    const calls = [...(message?.calls.values() ?? [])]
    const earlier = own ? calls.slice(0, calls.indexOf(own)) : []
    if (own) own.claimed = true
    return {
      waitForEarlierCalls: async (interrupted) => {
        const signal = AbortSignal.any([interrupted, (message?.lost ?? this.closed).signal])
        if (!signal.aborted) await Promise.race([allEnded(earlier), once(signal, "abort")])
        signal.throwIfAborted()
      },
      end: () => own?.end(),
    }
  }

  close(): void {
    this.closed.abort(new Error(RELOADED))
    for (const sessionID of this.messages.keys()) this.giveUp(sessionID, RELOADED)
  }

  /** Resolves when the call may start. */
  private async arrive({ sessionID, messageID, id, tool }: HostCall, holdsLaterCalls: boolean): Promise<void> {
    const latest = this.messages.get(sessionID)
    const message = latest?.id === messageID ? latest : { id: messageID, calls: new Map(), lost: new AbortController() }
    this.messages.set(sessionID, message)
    if (message.calls.has(id)) return
    const holders = [...message.calls.values()].filter((call) => call.holdsLaterCalls)
    let end = (): void => {}
    const ended = new Promise<void>((resolve) => {
      end = resolve
    })
    message.calls.set(id, { tool, holdsLaterCalls, ended, end })
    await allEnded(holders)
  }

  private find({ sessionID, messageID, id }: Omit<HostCall, "tool">): OrderedCall | undefined {
    const message = this.messages.get(sessionID)
    return message?.id === messageID ? message.calls.get(id) : undefined
  }

  private giveUp(sessionID: string, reason: string): void {
    const message = this.messages.get(sessionID)
    message?.lost.abort(new Error(reason))
    for (const call of message?.calls.values() ?? []) if (!call.claimed) call.end()
  }
}

function allEnded(calls: readonly OrderedCall[]): Promise<unknown> {
  return Promise.all(calls.map(({ ended }) => ended))
}
