// A command that we run passes no other plugin's `execute.before` hook, and the host does not say who has one.
import type { Plugin } from "@opencode/plugin"
import type { Options } from "../../app/options.ts"

const OWN_ID = "logbook"

/** Whether Logbook only observes the agent's commands. */
export class Guards {
  private latest: Promise<boolean> | undefined

  constructor(
    private readonly ctx: Plugin.Context,
    private readonly runCommands: Options["runCommands"],
  ) {}

  /** As the model was last told. */
  observing(): Promise<boolean> {
    return this.latest ?? this.lookAgain()
  }

  /** Plugins load after ours, and on a reload, so each prompt's first request asks anew. */
  forget(): void {
    this.latest = undefined
  }

  /** For just before a command is run. */
  lookAgain(): Promise<boolean> {
    this.latest = this.runCommands === "auto" ? this.mayExist() : Promise.resolve(!this.runCommands)
    return this.latest
  }

  private async mayExist(): Promise<boolean> {
    try {
      const { data: plugins } = await this.ctx.plugin.list()
      return plugins.some(
        ({ id, source, features, state }) =>
          id !== OWN_ID && source.type !== "builtin" && features.server && state.status !== "failed",
      )
    } catch {
      return true
    }
  }
}
