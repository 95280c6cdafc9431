// Logbook's wiring of tools around one tool, `run`, that answers with what `execute` gives.

import { attempting } from "../../../src/app/attempt.ts"
import { Events } from "../../../src/app/events.ts"
import { ToolCalls } from "../../../src/opencode/tool-calls.ts"
import { followCalls } from "../../../src/opencode/v2/calls.ts"
import { Guards } from "../../../src/opencode/v2/guards.ts"
import { Sessions } from "../../../src/opencode/v2/sessions.ts"
import { subscribe } from "../../../src/opencode/v2/subscription.ts"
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
      attempt: attempting(new Events()),
    }
    const calls = new ToolCalls(app)
    const parts = { calls, guards: new Guards(ctx, true), places: sessions.places, attempt: app.attempt }
    await addTools(ctx, app, parts)
    subscribe(ctx, [await followCalls(ctx, parts)], calls.order.closed, app.attempt)
    return () => calls.order.close()
  },
}
