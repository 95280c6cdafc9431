import type { Skill as HostSkill, Plugin } from "@opencode/plugin"
import type { Tool } from "../../app/tools/tool.ts"
import type { Skill } from "../skill.ts"
import type { Sessions } from "./sessions.ts"

export async function addTools(ctx: Plugin.Context, tools: readonly Tool[], { places }: Sessions): Promise<void> {
  await ctx.tool.transform((editor) => {
    for (const { name, description, schema, run } of tools) {
      editor.add({
        name,
        description,
        input: unchecked(schema),
        options: { codemode: false },
        execute: async (input, { sessionID, id, messageID }) => ({
          content: await run(input, { sessionID, callID: id, place: await places.of(messageID) }),
        }),
      })
    }
  })
}

export async function addSkill(ctx: Plugin.Context, skill: Skill | undefined): Promise<void> {
  if (skill) await ctx.skill.transform((editor) => editor.add({ id: skill.name, ...skill } as HostSkill.Info))
}

/** A Standard Schema that shows the model `schema` and lets any input through: the host would refuse what we repair. */
function unchecked(schema: Tool["schema"]) {
  const jsonSchema = { input: () => schema, output: () => schema }
  return {
    "~standard": { version: 1, vendor: "logbook", validate: (value: unknown) => ({ value }), jsonSchema },
  } as const
}
