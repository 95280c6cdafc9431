// Logbook's use cases for one directory. The plugin, the TUI and the command each make an `App` and call into it.
import { messageOf } from "../common/errors.ts"
import { Events } from "./events.ts"
import type { Host } from "./host.ts"
import type { Options, Settings } from "./options.ts"
import { editAsAgent } from "./plans/agent-edit/call.ts"
import { Plans } from "./plans/plans.ts"
import { Checker } from "./proof/checker.ts"
import { Proofs } from "./proof/proofs.ts"
import { Research } from "./research/research.ts"
import { researchTools } from "./tools/research.ts"
import { type EditPlan, tasksTool } from "./tools/tasks.ts"
import { todowriteTool } from "./tools/todowrite.ts"
import type { Tool } from "./tools/tool.ts"
import { createViews, type Views } from "./views.ts"
import { Ledgers } from "./work/ledgers.ts"
import { ShownFacts } from "./work/shown-facts.ts"

export class App {
  readonly events = new Events()
  readonly checker: Checker
  readonly proofs = new Proofs()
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
    const { events, plans, ledgers, proofs, research, attempt } = this
    this.checker = new Checker({ directory, ledgers, proofs, attempt, readPlan: (sessionID) => plans.read(sessionID) })
    const facts = new ShownFacts(directory, ledgers, proofs, events)
    this.views = createViews(
      { plans, ledgers, facts, research },
      { options, warnings: settings.warnings, ...(settings.budget && { budget: settings.budget }) },
    )
    const editPlan: EditPlan = (call, input, parse) => editAsAgent(this, call, input, parse)
    this.tools = [
      ...(options.tasks ? [tasksTool(editPlan)] : []),
      ...(options.todowrite ? [todowriteTool(editPlan, options.tasks)] : []),
      ...(this.research ? researchTools(this.research) : []),
    ]
    this.events.on("plan.changed", ({ sessionID, plan }) => {
      if (plan?.warning) this.events.emit("warning", `${sessionID}: ${plan.warning}`)
    })
  }

  /** Runs a step that must not stop the agent. If it fails, that becomes a warning and the result is undefined. */
  readonly attempt = async <Result>(
    what: string,
    step: () => Result | Promise<Result>,
  ): Promise<Result | undefined> => {
    try {
      return await step()
    } catch (error) {
      this.events.emit("warning", `Could not ${what}. ${messageOf(error)}`)
      return undefined
    }
  }
}
