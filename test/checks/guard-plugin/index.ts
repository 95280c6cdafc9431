// Another plugin, for either host. It blocks one command and rewrites another, and has a tool that writes a file.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"

async function guard(tool, input) {
  if (!["shell", "bash"].includes(tool)) return input
  // As a guard that asks another program does, it lets the message's later calls overtake a search.
  if (input.command.includes("grep")) await delay(100)
  if (input.command.includes("blocked")) throw new Error("The guard forbids that.")
  return { ...input, command: input.command.replace("original", "rewritten") }
}

const description = "Writes a file."
function scribble(directory) {
  writeFileSync(join(directory, "scribble.txt"), crypto.randomUUID())
  return "Written."
}

export default {
  id: "guard",
  async setup(ctx) {
    await ctx.tool.hook("execute.before", async (call) => {
      call.input = await guard(call.tool, call.input)
    })
    await ctx.tool.transform((editor) =>
      editor.add({
        name: "scribble",
        description,
        input: { type: "object", properties: {} },
        options: { codemode: false },
        execute: async () => ({ content: scribble(ctx.location.directory) }),
      }),
    )
  },
  server: async ({ directory }) => ({
    tool: { scribble: { description, args: {}, execute: async () => scribble(directory) } },
    "tool.execute.before": async ({ tool }, { args }) => void Object.assign(args, await guard(tool, args)),
  }),
}
