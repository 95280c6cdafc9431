// A model that writes "edit, run, edit" in one message means that order, but OpenCode starts all of the calls at once.
// This keeps each message's calls as the model wrote them, so that one can wait for others.
import { once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import QuickLRU from "quick-lru"
import { isFields } from "../common/loose.ts"

const MOST_SESSIONS = 1024
/** An event of one message may come after the next has begun. */
const MOST_MESSAGES = 2
/** A call's announcement never comes if the plugin was reloaded in between. */
const PATIENCE_MS = 1000
const RELOADED = "Logbook was reloaded, so nothing was run for this call. Send it again."

export interface CallID {
  sessionID: string
  messageID: string
  id: string
}

export interface HostCall extends CallID {
  tool: string
}

/** Something that happens once. */
class Moment {
  hasCome = false
  private resolve = (): void => {}
  readonly comes = new Promise<void>((resolve) => {
    this.resolve = resolve
  })

  mark(): void {
    this.hasCome = true
    this.resolve()
  }
}

export class OrderedCall {
  /** As the model wrote it, before any plugin's hook. It is there from `written` on. */
  input: unknown
  readonly written = new Moment()
  /** It has reached our hook. */
  hasArrived = false
  /** One of our tools has taken it up, and will end it. */
  isClaimed = false
  /** The call that it waits for needs its result, so it may start. */
  readonly released = new Moment()
  readonly ended = new Moment()

  constructor(
    readonly tool: string,
    readonly message: Message,
  ) {}

  get earlier(): OrderedCall[] {
    return this.message.order.slice(0, Math.max(0, this.message.order.indexOf(this)))
  }

  get next(): OrderedCall | undefined {
    return this.message.order[this.message.order.indexOf(this) + 1]
  }
}

class Message {
  /** By id. OpenCode 2 runs only the first of several calls with one id. */
  readonly calls = new Map<string, OrderedCall>()
  readonly order: OrderedCall[] = []
  /** Aborted once the end of a call may never be heard of. */
  readonly lost = new AbortController()

  /** Rejects if the message is given up or the turn is `interrupted`. */
  async waitFor(moments: readonly { comes: Promise<unknown> }[], interrupted?: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([this.lost.signal, ...(interrupted ? [interrupted] : [])])
    if (!signal.aborted) await Promise.race([Promise.all(moments.map(({ comes }) => comes)), once(signal, "abort")])
    signal.throwIfAborted()
  }
}

export class CallOrder {
  private readonly sessions = new QuickLRU<string, QuickLRU<string, Message>>({ maxSize: MOST_SESSIONS })
  private readonly closing = new AbortController()
  readonly closed = this.closing.signal

  /** The host tells of each call in the message's order, as the model begins it. */
  announce(call: HostCall): void {
    const own = this.enter(call)
    if (!own.message.order.includes(own)) own.message.order.push(own)
  }

  noteInput(call: CallID, input: unknown): void {
    const own = this.find(call)
    if (!own || own.written.hasCome) return
    // A later hook may change the input in place.
    own.input = isFields(input) ? { ...input } : input
    own.written.mark()
  }

  /**
   * For a call that has reached our hook. Undefined if its id has been here before. Another plugin's hook may delay some
   * calls and change their input, so where there may be one, only the host's announcement is trusted.
   */
  async arrive(call: HostCall, input: unknown, mayBeGuarded: boolean): Promise<OrderedCall | undefined> {
    const own = this.enter(call)
    if (own.hasArrived) return undefined
    own.hasArrived = true
    if (mayBeGuarded && !own.written.hasCome)
      await Promise.race([own.written.comes, delay(PATIENCE_MS, undefined, { ref: false })])
    this.announce(call)
    this.noteInput(call, input)
    return own
  }

  find({ sessionID, messageID, id }: CallID): OrderedCall | undefined {
    return this.sessions.get(sessionID)?.get(messageID)?.calls.get(id)
  }

  /** The calls that a script of OpenCode 2's `execute` tool makes come under that call's id, and do not end it. */
  end(call: CallID & { tool?: string }): void {
    const own = this.find(call)
    if (!own || own.tool !== (call.tool ?? own.tool)) return
    own.written.mark()
    own.ended.mark()
  }

  /** Whoever waits in the session's messages fails with `reason`. */
  giveUp(reason: string, sessionID: string): void {
    for (const { lost } of this.sessions.get(sessionID)?.values() ?? []) lost.abort(new Error(reason))
  }

  /** Keeps a message that was given up, since a call of it may still be on its way to our hook. */
  forgetEnded(sessionID: string): void {
    const messages = [...(this.sessions.get(sessionID)?.values() ?? [])]
    const isOver = ({ lost, order }: Message) => !lost.signal.aborted && order.every(({ ended }) => ended.hasCome)
    if (messages.every(isOver)) this.sessions.delete(sessionID)
  }

  close(): void {
    this.closing.abort(new Error(RELOADED))
    for (const sessionID of this.sessions.keys()) this.giveUp(RELOADED, sessionID)
  }

  private enter({ sessionID, messageID, id, tool }: HostCall): OrderedCall {
    const messages = this.sessions.get(sessionID) ?? new QuickLRU<string, Message>({ maxSize: MOST_MESSAGES })
    this.sessions.set(sessionID, messages)
    const message = messages.get(messageID) ?? new Message()
    if (!messages.has(messageID)) messages.set(messageID, message)
    const call = message.calls.get(id) ?? new OrderedCall(tool, message)
    message.calls.set(id, call)
    return call
  }
}
