// Where Logbook runs no command itself, it watches the agent's own runs of the checks.
import { resolve } from "node:path"
import type { App } from "../app/app.ts"
import type { CommandResult } from "../app/commands/execution.ts"
import { isFields } from "../common/loose.ts"
import { realPath } from "../common/project.ts"
import { Recent } from "../common/recent.ts"
import type { Place } from "../plan/history/place.ts"

const MOST_SESSIONS = 256
/** The names on both hosts. */
const SHELL_TOOLS = ["shell", "bash"]
const EDITING_TOOLS = ["edit", "write", "patch", "apply_patch", "multiedit", "subagent", "task"]

interface ToolCall {
  sessionID: string
  id: string
  tool: string
}

export class Observer {
  /** For each session, the shell calls that no edit has followed. An edit in mid-run leaves open what was tested. */
  private readonly undisturbed = new Recent<string, Set<string>>(MOST_SESSIONS)

  constructor(private readonly app: App) {}

  started({ sessionID, id, tool }: ToolCall): void {
    if (SHELL_TOOLS.includes(tool)) this.undisturbed.set(sessionID, new Set(this.undisturbed.get(sessionID)).add(id))
    if (!EDITING_TOOLS.includes(tool)) return
    this.undisturbed.delete(sessionID)
    this.app.checks.filesMayHaveChanged(sessionID)
  }

  async shellEnded({ sessionID, id }: ToolCall, place: Place, input: unknown, result: CommandResult): Promise<void> {
    const { checks, directory, attempt } = this.app
    const { command, workdir, background } = isFields(input) ? input : {}
    const isHere = realPath(resolve(directory, String(workdir ?? ""))) === realPath(directory)
    if (this.undisturbed.get(sessionID)?.delete(id) && typeof command === "string" && isHere && !background) {
      await attempt("note the run of a check", () => checks.saw(sessionID, place, command.trim(), result))
    } else checks.filesMayHaveChanged(sessionID)
  }
}
