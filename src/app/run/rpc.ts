// What `logbook run` asks of the plugin. It is not public: the command and the plugin must be of one version.
import * as v from "valibot"
import type { Judgement } from "../../proof/judgement.ts"

export interface PluginFacts {
  version: string
  hasPlanTool: boolean
}

export type GateJudgement = Judgement | { kind: "denied" } | { kind: "rejected" }

export const RunRpc = {
  id: "logbook-run",
  methods: {
    about: { input: v.unknown(), output: v.custom<PluginFacts>(Boolean) },
    /** Runs a command through the session, or says that Logbook only observes. */
    check: {
      input: v.object({ sessionID: v.string(), command: v.string(), again: v.boolean() }),
      output: v.custom<GateJudgement>(Boolean),
      errors: { refused: v.unknown() },
    },
  },
  events: {},
} as const
