// A model that writes "edit, run, edit" in one message means that order, but OpenCode starts all of the calls at once.
// So a call of ours waits for the message's earlier calls before it runs a command, and the later calls wait for it.
import { once } from "node:events"
import { Recent } from "../common/recent.ts"

const MOST_SESSIONS = 1024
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
  /** By id, in the order in which the model wrote them. OpenCode 2 runs only the first of several with one id. */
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
  private readonly closing = new AbortController()
  readonly closed = this.closing.signal

  /** Resolves when the call may start. */
  async arrive({ sessionID, messageID, id, tool }: HostCall, holdsLaterCalls: boolean): Promise<void> {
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

  /** The calls that a script of OpenCode 2's `execute` tool makes come under that call's id, and do not end it. */
  end(call: Omit<HostCall, "tool"> & { tool?: string }): void {
    const known = this.find(call)
    if (known?.tool === (call.tool ?? known?.tool)) known?.end()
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
        const signal = AbortSignal.any([interrupted, message?.lost.signal ?? this.closed])
        if (!signal.aborted) await Promise.race([allEnded(earlier), once(signal, "abort")])
        signal.throwIfAborted()
      },
      end: () => own?.end(),
    }
  }

  /** Calls of ours that wait in this session's message fail with `reason`. */
  giveUp(sessionID: string, reason: string): void {
    const message = this.messages.get(sessionID)
    message?.lost.abort(new Error(reason))
    for (const call of message?.calls.values() ?? []) if (!call.claimed) call.end()
  }

  close(): void {
    this.closing.abort(new Error(RELOADED))
    for (const sessionID of this.messages.keys()) this.giveUp(sessionID, RELOADED)
  }

  private find({ sessionID, messageID, id }: Omit<HostCall, "tool">): OrderedCall | undefined {
    const message = this.messages.get(sessionID)
    return message?.id === messageID ? message.calls.get(id) : undefined
  }
}

function allEnded(calls: readonly OrderedCall[]): Promise<unknown> {
  return Promise.all(calls.map(({ ended }) => ended))
}
