// Asks for a file as OpenCode's own `read` and `edit` tools do, so that the same rules and the same prompt apply.
import { relative, sep } from "node:path"
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import type { FileRequest } from "../../app/tools/tool.ts"
import { realPath } from "../../common/files.ts"

export function permitFile(
  ctx: Plugin.Context,
  context: ToolContext,
  { action, file, patch }: FileRequest,
): Promise<void> {
  const { sessionID, agent, messageID, id } = context
  const resource = relative(realPath(ctx.location.directory), file).replaceAll(sep, "/")
  const lines = (sign: RegExp) => patch?.match(sign)?.length ?? 0
  const change = {
    file: resource,
    patch,
    status: "modified",
    additions: lines(/^\+(?!\+\+ )/gm),
    deletions: lines(/^-(?!-- )/gm),
  }
  return ctx.permission.assert({
    sessionID,
    agent,
    action,
    resources: [resource],
    save: ["*"],
    ...(patch && { metadata: { files: [change] } }),
    source: { type: "tool", messageID, id },
  })
}
