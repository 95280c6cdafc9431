import { dirname } from "node:path"
import type { Hooks, ToolDefinition } from "@opencode-ai/plugin"
import type { App } from "../../app/app.ts"
import type { Tool } from "../../app/tools/tool.ts"
import type { Skill } from "../skill.ts"
import type { Sessions } from "./sessions.ts"

export function toolHooks({ tools, attempt }: App, sessions: Sessions): Hooks {
  // The host's own todowrite stays. Ours is not offered, and only gets a copy of each list.
  const mirror = tools.find(({ name }) => name === "todowrite")
  const offered = new Map(tools.filter((tool) => tool !== mirror).map((tool) => [tool.name, tool]))
  return {
    tool: Object.fromEntries([...offered].map(([name, tool]) => [name, define(tool, sessions)])),

    // Given as `args`, every key of a schema would be required.
    async "tool.definition"({ toolID }, output) {
      if (offered.has(toolID)) Object.assign(output, { jsonSchema: offered.get(toolID)?.schema })
    },

    async "tool.execute.after"({ tool, args, sessionID, callID }) {
      if (tool === mirror?.name)
        await attempt("copy the todo list", () =>
          mirror.run(args, { sessionID, callID, place: sessions.currentPlace(sessionID) }),
        )
    },
  }
}

export function skillHooks(skill: Skill | undefined): Hooks {
  if (!skill) return {}
  return {
    async config(config) {
      const { skills } = config as { skills?: { paths?: string[] } }
      Object.assign(config, { skills: { ...skills, paths: [...(skills?.paths ?? []), dirname(skill.path)] } })
    },
  }
}

function define({ description, run }: Tool, sessions: Sessions): ToolDefinition {
  return {
    description,
    args: {},
    // The call's id is there, though not in the published types.
    execute: async (input, { sessionID, callID = "" }: { sessionID: string; callID?: string }) =>
      run(input, { sessionID, callID, place: sessions.currentPlace(sessionID) }),
  }
}
