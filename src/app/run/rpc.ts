// What `logbook run` asks of the plugin. It is not public: the command and the plugin must be of one version.
import * as v from "valibot"
import type { Judgement } from "../../proof/judgement.ts"
import type { Run } from "../../proof/runs/run.ts"

export interface PluginFacts {
  version: string
  hasPlanTool: boolean
}

export type GateJudgement = (Judgement | { kind: "denied" } | { kind: "rejected" }) & {
  /** The id of the code after the command, if Logbook ran it. */
  after?: string
}

/** `before` is the `after` of the command just before it, which saves reading the files again. */
const CheckSchema = v.object({ sessionID: v.string(), command: v.string(), before: v.optional(v.string()) })

export type CheckRequest = v.InferOutput<typeof CheckSchema>

export const RunRpc = {
  id: "logbook-run",
  methods: {
    about: { input: v.unknown(), output: v.custom<PluginFacts>(Boolean) },
    /** The passes that these commands have on the present code. */
    passes: {
      input: v.object({ commands: v.array(v.string()) }),
      output: v.custom<Run[]>(Boolean),
      errors: { refused: v.unknown() },
    },
    /** Runs a command through the session, or says that Logbook only observes. */
    check: { input: CheckSchema, output: v.custom<GateJudgement>(Boolean), errors: { refused: v.unknown() } },
  },
  events: {},
} as const
