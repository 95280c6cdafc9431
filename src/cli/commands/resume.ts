import { constants } from "node:os"
import type { Command } from "commander"
import { fileError, Refusal } from "../../common/errors.ts"
import { shellWord } from "../../common/shell-word.ts"
import { truncate } from "../../common/text.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { list } from "../../sessions/list.ts"
import { onPath, runProgram } from "../../sessions/program.ts"
import { type Resume, resume } from "../../sessions/resume.ts"
import { examples, type ProjectFlags, projectOption, SESSION } from "../options.ts"
import { print, printJSON } from "../output.ts"
import { age, stateWord, titleOf, whereText } from "../render/session-words.ts"
import { resolveSessionID } from "../session-arg.ts"

const PICKED_FROM = 500
const CANCELLED = 130

export function addResume(program: Command): void {
  program
    .command("resume")
    .description("open a session in OpenCode, in its directory")
    .argument("[session]", `${SESSION}; without it, pick one`)
    .option("--print", "print the command instead of running it")
    .addOption(projectOption())
    .option("--json", "print the command and its directory as JSON")
    .addHelpText("after", examples("logbook resume", "logbook resume uF3lvS --print"))
    .action(async (session: string | undefined, flags: ProjectFlags & { print?: boolean }) => {
      const where = { projects: flags.project }
      const id = session === undefined ? await pick(where) : await resolveSessionID(session, where)
      const resumed = id === undefined ? undefined : resume(id, where)
      if (!resumed) process.exitCode = CANCELLED
      else if (flags.json) printJSON(resumed)
      else if (flags.print) print(`cd ${shellWord(resumed.cwd)} && ${resumed.command.map(shellWord).join(" ")}`)
      else process.exitCode = runOpenCode(resumed)
    })
}

/** Gives OpenCode the terminal until it exits, and returns its exit code. */
export function runOpenCode({ command: [binary = "", ...args], cwd }: Resume): number {
  const env = { ...process.env, PWD: cwd } // OpenCode 1 trusts PWD over its real directory.
  // By its full path: Windows would prefer a file of that name in the session's directory.
  const path = onPath(binary)
  if (!path) throw new Error(`There is no \`${binary}\` on PATH. Install OpenCode, or add it to PATH.`)
  const { error, status, signal } = runProgram(path, args, { cwd, env, stdio: "inherit" })
  if (error) throw fileError(`run ${binary}`, error)
  return signal ? 128 + constants.signals[signal] : (status ?? 0)
}

async function pick(where: Where): Promise<string | undefined> {
  const { stdin, stderr } = process
  if (!stdin.isTTY || !stderr.isTTY)
    throw new Refusal("Name a session: there is no terminal to pick one in. `logbook` lists them.")
  const { sessions, unreadable } = list({ ...where, limit: PICKED_FROM })
  const options = sessions
    .filter(({ source }) => source !== "legacy")
    .map((session) => {
      const label = `${stateWord(session).padEnd(13)}${titleOf(session)} · ${whereText(session)} · ${age(session.updatedAt)}`
      return { value: session.id, label: truncate(label, (stderr.columns || 80) - 6) }
    })
  if (options.length === 0 && unreadable[0]) throw new Error(unreadable[0].message)
  if (options.length === 0) throw new Refusal("There is no session to resume. Start one with `opencode`.")
  const { autocomplete } = await import("@clack/prompts")
  // On stderr, so that `$(logbook resume --print)` holds only the command.
  const picked = await autocomplete({ message: "Resume which session?", options, maxItems: 12, output: stderr })
  return typeof picked === "string" ? picked : undefined
}
