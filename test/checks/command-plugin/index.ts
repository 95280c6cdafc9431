// Logbook's wiring of tools around one tool, `run`, that answers with what `execute` gives.

import { Events } from "../../../src/app/events.ts"
import { ToolCalls } from "../../../src/opencode/tool-calls.ts"
import { Guards } from "../../../src/opencode/v2/guards.ts"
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
  async setup(ctx) {
    const sessions = new Sessions(ctx)
    sessions.places.of = async (message) => ({ message })
    const app = {
      directory: ctx.location.directory,
      tools: [run],
      events: new Events(),
      commandListener: { isCheck: async () => false },
      attempt: (_, step) => step().catch(() => {}),
    }
    const calls = new ToolCalls(app)
    await addTools(ctx, app, { calls, guards: new Guards(ctx, true), places: sessions.places })
    return () => calls.order.close()
  },
}
