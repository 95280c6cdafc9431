import { existsSync, lstatSync, writeFileSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import type { Command } from "commander"
import { recentSessions, type Summary, summarise } from "../../app/work/summary.ts"
import { fileError, Refusal } from "../../common/errors.ts"
import { projectOf, realPath } from "../../common/project.ts"
import { plain } from "../../common/text.ts"
import { hasFindings } from "../../research/notebook/notebook.ts"
import { examples } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { type Filters, openNotebook, withFilters } from "../research-filters.ts"
import { sinceOption, timeAgo, USUAL_AGE } from "../since.ts"

interface Flags extends Filters {
  since?: string
  out: string
  json?: boolean
}

export function addReport(program: Command): void {
  withFilters(
    program.command("report").description("write the project's recent work and its research as one HTML page"),
  )
    .addOption(sinceOption().conflicts("session"))
    .option("--out <file>", "where to write it; - is stdout", "logbook-report.html")
    .option("--json", "print the file's path as JSON")
    .addHelpText(
      "after",
      examples("logbook report", "logbook report --since 3d", "logbook report --session . --out night.html"),
    )
    .action(async (options: Flags, command: Command) => {
      const { cwd, directory, notebook, sessionID } = await openNotebook(options)
      const { since } = options
      const summaries = await (sessionID ? workOf(sessionID, cwd) : recentWork(cwd, since, hasFindings(notebook)))
      if (!hasFindings(notebook) && summaries.length === 0) {
        const sessions = since
          ? `no session was active in the last ${since}. Try a longer --since, or`
          : "OpenCode has no session to report on. Run the agent there, or use"
        throw new Refusal(`No research is logged in ${directory}, and ${sessions} --dir.`)
      }
      const { renderReport } = await import("../../report/report.ts")
      const page = await renderReport(directory, notebook, summaries)
      if (options.out === "-") return print(page)
      const file = resolve(options.out)
      if (command.getOptionValueSource("out") === "default") refuseLinkOutOfProject(file)
      try {
        writeFileSync(file, page)
      } catch (error) {
        throw fileError(`write ${file}`, error)
      }
      if (options.json) printJSON({ file })
      else print(`Wrote ${plain(file)}`)
    })
}

/** A project with no research and a quiet last day still gets a report: that of its latest session. */
async function recentWork(cwd: string, since: string | undefined, hasResearch: boolean): Promise<Summary[]> {
  const { ids, unreadable } = recentSessions(cwd, timeAgo(since ?? USUAL_AGE), { cwd })
  for (const { message } of unreadable) warn(message)
  const wantsLatest = ids.length === 0 && !since && !hasResearch
  return summarise(wantsLatest ? recentSessions(cwd, 0, { cwd }).ids.slice(0, 1) : ids, { cwd })
}

/** Nothing for a session that has a journal but is not in OpenCode's database. */
function workOf(sessionID: string, cwd: string): Promise<Summary[]> {
  return summarise([sessionID], { cwd }).catch((error) => {
    if (error instanceof Refusal) return []
    throw error
  })
}

/** A cloned repository can bring a symlink along, and it must not aim the report at a file that nobody named. */
function refuseLinkOutOfProject(file: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return
  const target = existsSync(file) ? realPath(file) : undefined
  if (target?.startsWith(join(projectOf(dirname(file)).worktree, sep))) return
  const leads = target ? `out of the project, to ${target}` : "to a file that does not exist"
  throw new Refusal(`${file} is a symlink ${leads}. Remove it, or name the file to write with --out.`)
}
