import { existsSync, lstatSync, writeFileSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import type { Command } from "commander"
import { recentSessions, type Summary, summarise } from "../../app/summary.ts"
import { fileError, Refusal } from "../../common/errors.ts"
import { projectOf, realPath } from "../../common/project.ts"
import { plain } from "../../common/text.ts"
import { hasFindings, type Notebook } from "../../research/notebook/notebook.ts"
import { ofSession } from "../../research/notebook/select.ts"
import { examples } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { type Filters, filtered, openNotebook, projectDirectory, withFilters } from "../research-filters.ts"
import { resolveSessionID } from "../session-arg.ts"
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
      const { directory, notebook: whole } = openNotebook({ dir: options.dir })
      const cwd = projectDirectory(options.dir)
      const { session, since, metric, better } = options
      const { notebook, summaries } =
        session === undefined
          ? { notebook: whole, summaries: await recentWork(cwd, since, hasFindings(whole)) }
          : await oneSession(cwd, session, whole)
      if (!hasFindings(notebook) && summaries.length === 0) {
        const sessions = since
          ? `no session was active in the last ${since}. Try a longer --since, or`
          : "OpenCode has no session to report on. Run the agent there, or use"
        throw new Refusal(`No research is logged in ${directory}, and ${sessions} --dir.`)
      }
      const { renderReport } = await import("../../report/report.ts")
      const page = renderReport(directory, filtered(notebook, { metric, better }), summaries)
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

/** A journal may be of a session that OpenCode's database lacks: a deleted one, or one from another machine. */
async function oneSession(
  cwd: string,
  session: string,
  whole: Notebook,
): Promise<{ notebook: Notebook; summaries: Summary[] }> {
  const hasJournal = session !== "." && [...whole.sessions.keys()].some((id) => id.includes(session))
  if (!hasJournal) {
    const id = await resolveSessionID(session, { cwd })
    return { notebook: ofSession(whole, id), summaries: await summarise([id], { cwd }) }
  }
  const notebook = filtered(whole, { session })
  const summaries = await summarise([...notebook.sessions.keys()], { cwd }).catch((error) => {
    if (error instanceof Refusal) return []
    throw error
  })
  return { notebook, summaries }
}

/** A cloned repository can bring a symlink along, and it must not aim the report at a file that nobody named. */
function refuseLinkOutOfProject(file: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return
  const target = existsSync(file) ? realPath(file) : undefined
  if (target?.startsWith(join(projectOf(dirname(file)).worktree, sep))) return
  const leads = target ? `out of the project, to ${target}` : "to a file that does not exist"
  throw new Refusal(`${file} is a symlink ${leads}. Remove it, or name the file to write with --out.`)
}
