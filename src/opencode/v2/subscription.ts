// The host encodes an event anew for each subscription to it, so all parts of the plugin share one.
import { EventEmitter, on } from "node:events"
import type { Plugin } from "@opencode/plugin"
import type { Attempt } from "../../app/attempt.ts"
import type { HostEvent } from "./signals.ts"

type Types = readonly Exclude<HostEvent["type"], "server.connected">[]
export type EventOf<Wanted extends Types> = Extract<HostEvent, { type: Wanted[number] }>
export type Queue<Wanted extends Types> = AsyncIterable<[EventOf<Wanted>]>

const END = "end"

/** Gives each part a queue of the events that it wants, so that a slow part holds up no other. */
export function subscribe<Parts extends Record<string, Types>>(
  ctx: Plugin.Context,
  parts: Parts,
  signal: AbortSignal,
  attempt: Attempt,
): { [Part in keyof Parts]: Queue<Parts[Part]> } {
  const emitter = new EventEmitter()
  const wishes = Object.entries(parts)
  const queues = wishes.map(([part]) => [part, on(emitter, part, { close: [END] })])
  void attempt("follow the host's events", async () => {
    for await (const event of ctx.event.subscribe({ types: [...new Set(Object.values(parts).flat())], signal }))
      for (const [part, types] of wishes) if (types.includes(event.type)) emitter.emit(part, event)
  }).then(() => emitter.emit(END))
  return Object.fromEntries(queues)
}
