// Wires the server half to OpenCode 1, which calls `server` once for each project.
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { readSettings } from "../../app/config/settings.ts"
import type { Host } from "../../app/host.ts"
import { LogbookPlugin } from "../plugin.ts"
import { eventHooks } from "./events.ts"
import { requestHooks } from "./requests.ts"
import { Sessions } from "./sessions.ts"
import { skillHooks, toolHooks } from "./tools.ts"

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const

export async function server({ client, directory, worktree }: PluginInput, options?: unknown): Promise<Hooks> {
  const settings = await readSettings(options, 1, directory)
  if (!settings.options.enabled) return {}

  const sessions = new Sessions(client)
  const host: Host = {
    owns: async () => true,
    session: (sessionID) => sessions.session(sessionID),
    origin: (sessionID) => sessions.origin(sessionID),
    stagedUndo: (sessionID) => sessions.stagedUndo(sessionID),
    hasMessage: (sessionID, messageID) => sessions.hasMessage(sessionID, messageID),
    cutBefore: (sessionID, messageID) => sessions.cutBefore(sessionID, messageID),
    todoCalls: async (sessionID) => (settings.options.todowrite ? sessions.todoCalls(sessionID) : []),
  }
  const plugin = await LogbookPlugin.start(directory, settings, host, (message) => {
    const body = { service: "logbook", level: "warn", message: `logbook: ${message}` } as const
    client.app.log({ body }).catch(() => {}) // It fails only while the host shuts down.
  })

  // A quitting host does not always dispose of its plugins.
  const close = (): Promise<void> => {
    process.off("exit", close)
    for (const signal of STOP_SIGNALS) process.off(signal, stop)
    return plugin.close()
  }
  process.on("exit", close)
  // The bare server handles no signal, so stopping it on purpose would be told as a crash.
  const stop = (signal: NodeJS.Signals): void => {
    void close()
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal)
  }
  for (const signal of settings.notify ? STOP_SIGNALS : []) process.prependListener(signal, stop)

  const [tools, events] = [toolHooks(plugin.app, sessions, worktree), eventHooks(plugin, sessions)]
  return {
    ...tools,
    ...skillHooks(await plugin.skill()),
    ...requestHooks(plugin, sessions),
    ...events,
    event: async (input) => void (await Promise.all([tools.event?.(input), events.event?.(input)])),
    dispose: close,
  }
}
