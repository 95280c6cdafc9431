// The host encodes an event anew for each subscription to it, so all parts of the plugin share one.
import type { Plugin } from "@opencode/plugin"
import type { Attempt } from "../../app/attempt.ts"
import type { HostEvent } from "./signals.ts"

type Types = readonly Exclude<HostEvent["type"], "server.connected">[]
export type EventOf<Wanted extends Types> = Extract<HostEvent, { type: Wanted[number] }>

/** A part of the plugin that wants events. `take` is not waited for, so that a slow part holds up no other. */
export interface Follower {
  types: Types
  take(event: HostEvent): void
}

export function subscribe(ctx: Plugin.Context, followers: Follower[], signal: AbortSignal, attempt: Attempt): void {
  const types = [...new Set(followers.flatMap(({ types }) => types))]
  void attempt("follow the host's events", async () => {
    for await (const event of ctx.event.subscribe({ types, signal })) {
      for (const { types, take } of followers)
        if (types.includes(event.type)) void attempt(`follow ${event.type}`, () => take(event))
    }
  })
}
