// Logbook's use cases for one directory. The plugin, the TUI and the command each make an `App` and call into it.

import { onFirstUse } from "../common/first-use.ts"
import { attempting } from "./attempt.ts"
import type { CommandListener } from "./commands/execution.ts"
import { Events } from "./events.ts"
import type { Host } from "./host.ts"
import type { Options, Settings } from "./options.ts"
import { Plans } from "./plans/plans.ts"
import type { Proving } from "./proof/proving.ts"
import { Research } from "./research/research.ts"
import { researchTools } from "./tools/research.ts"
import { type EditPlan, tasksTool } from "./tools/tasks.ts"
import { todowriteTool } from "./tools/todowrite.ts"
import type { Tool } from "./tools/tool.ts"
import { createViews, type FactsOf, type Views } from "./views.ts"
import { Ledgers } from "./work/ledgers.ts"

const agentEdit = onFirstUse(() => import("./plans/agent-edit/call.ts"))

export class App {
  readonly events = new Events()
  readonly attempt = attempting(this.events)
  readonly proving: () => Promise<Proving>
  readonly commandListener: CommandListener = {
    isCheck: async (sessionID, command) => (await this.proving()).checker.isCheck(sessionID, command),
    commandEnded: async (ended) => (await this.proving()).checker.commandEnded(ended),
  }
  readonly ledgers = new Ledgers()
  readonly options: Options
  readonly plans: Plans
  /** Missing while the option `research` is off. */
  readonly research: Research | undefined
  /** What the agent can call. */
  readonly tools: Tool[]
  /** What a person can see and do. */
  readonly views: Views

  /** Only the plugin has a `host`. Without one, plans are taken as they are on disk. */
  constructor(
    readonly directory: string,
    settings: Settings,
    readonly host?: Host,
  ) {
    const { options } = settings
    this.options = options
    this.plans = new Plans(this.events, this.ledgers, host)
    this.research = options.research ? new Research(directory, options.research === "always", this.events) : undefined
    const { events, plans, ledgers, research, attempt } = this
    this.proving = onFirstUse(async () => {
      const { startProving } = await import("./proof/proving.ts")
      return startProving({ directory, ledgers, attempt, readPlan: (sessionID) => plans.read(sessionID) }, events)
    })
    const factsOf: FactsOf = async (sessionID, plan, isShown) =>
      plan.tasks.length > 0 ? (await this.proving()).facts.of(sessionID, plan, isShown) : []
    this.views = createViews(
      { plans, ledgers, factsOf, research },
      { options, warnings: settings.warnings, ...(settings.budget && { budget: settings.budget }) },
    )
    const editPlan: EditPlan = async (call, input, parse) => {
      const [{ editAsAgent }, proving] = await Promise.all([agentEdit(), this.proving()])
      return editAsAgent({ directory, options, host, plans, ledgers, ...proving }, call, input, parse)
    }
    this.tools = [
      ...(options.tasks ? [tasksTool(editPlan)] : []),
      ...(options.todowrite ? [todowriteTool(editPlan, options.tasks)] : []),
      ...(this.research ? researchTools(this.research) : []),
    ]
    this.events.on("plan.changed", ({ sessionID, plan }) => {
      if (plan?.warning) this.events.emit("warning", `${sessionID}: ${plan.warning}`)
    })
  }
}
