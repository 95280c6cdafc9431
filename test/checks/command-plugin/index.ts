// Logbook's wiring of tools around one tool, `run`, that answers with what `execute` gives.
import { Events } from "../../../src/app/events.ts"
import { Sessions } from "../../../src/opencode/v2/sessions.ts"
import { addTools } from "../../../src/opencode/v2/tools.ts"

const run = {
  name: "run",
  description: "Runs a command.",
  schema: { type: "object", properties: { line: { type: "string" }, timeout: { type: "number" } } },
  commands: "required",
  async run({ line, timeout }, call) {
    let started = false
    const { result } = await call.execute(line, { timeout, onStart: () => (started = true) })
    return { text: JSON.stringify({ ...result, started }) }
  },
}

export default {
  id: "commands",
  setup(ctx) {
    const sessions = new Sessions(ctx)
    sessions.places.of = async (message) => ({ message })
    const app = {
      directory: ctx.location.directory,
      options: { runCommands: true },
      tools: [run],
      events: new Events(),
      checker: { isCheck: async () => false },
      attempt: (_, step) => step().catch(() => {}),
    }
    return addTools(ctx, app, sessions)
  },
}
