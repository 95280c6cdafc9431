import { existsSync, lstatSync, writeFileSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import type { Command } from "commander"
import type { Account } from "../../app/account/account.ts"
import { Books } from "../../app/account/books.ts"
import { readAccount } from "../../app/account/of-file.ts"
import { plansOf, sharesOf } from "../../app/account/of-sessions.ts"
import { driftFromBest } from "../../app/research/code.ts"
import { fileError, Refusal } from "../../common/errors.ts"
import { realPath } from "../../common/files.ts"
import { excludeFromGit } from "../../common/git-exclude.ts"
import { projectOf } from "../../common/project.ts"
import { plain } from "../../common/text.ts"
import { emptyNotebook, hasFindings, type Notebook } from "../../research/notebook/notebook.ts"
import { examples } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { directoryFor, resolvePlanName } from "../plan-arg.ts"
import { type Filters, openNotebook, projectDirectory, withFilters } from "../research-filters.ts"
import { sinceOption, timeAgo, USUAL_AGE } from "../since.ts"

interface Flags extends Filters {
  since?: string
  out: string
  json?: boolean
}

interface Contents {
  directory: string
  notebook: Notebook
  accounts: Account[]
}

export function addReport(program: Command): void {
  withFilters(
    program.command("report").description("write the project's recent work and its research as one HTML page"),
  )
    .argument("[plan]", "only this plan: its Markdown file, or a session")
    .addOption(sinceOption().conflicts("session"))
    .option("--out <file>", "where to write it; - is stdout", "logbook-report.html")
    .option("--json", "print the file's path as JSON")
    .addHelpText(
      "after",
      examples(
        "logbook report",
        "logbook report PLAN.md",
        "logbook report --since 3d",
        "logbook report --session . --out night.html",
      ),
    )
    .action(async (name: string | undefined, options: Flags, command: Command) => {
      const { directory, notebook, accounts } = await contents(name, options)
      const { renderReport } = await import("../../report/report.ts")
      const drift = await driftFromBest(projectOf(projectDirectory(options.dir)), notebook)
      const page = await renderReport(directory, notebook, accounts, drift)
      if (options.out === "-") return print(page)
      const file = resolve(options.out)
      if (command.getOptionValueSource("out") === "default") refuseLinkOutOfProject(file)
      try {
        writeFileSync(file, page)
      } catch (error) {
        throw fileError(`write ${file}`, error)
      }
      if (command.getOptionValueSource("out") === "default") {
        await excludeFromGit(file).catch((error) => warn(fileError(`make git ignore ${file}`, error).message))
      }
      if (options.json) printJSON({ file })
      else print(`Wrote ${plain(file)}`)
    })
}

async function contents(name: string | undefined, options: Flags): Promise<Contents> {
  const { since, session, metric, better } = options
  if (name && (since || session)) throw new Refusal(`${name} says what to report on. Leave out --since and --session.`)
  const named = name === undefined ? undefined : await resolvePlanName(name, { cwd: projectDirectory(options.dir) })
  if (named?.file !== undefined) {
    if (metric || better) throw new Refusal("A plan's report holds no research. Leave out --metric and --better.")
    const account = await readAccount(directoryFor(named.file, projectDirectory(options.dir)), named.file)
    return { directory: account.project, notebook: emptyNotebook(), accounts: [account] }
  }

  const { cwd, directory, notebook, sessionID } = await openNotebook(
    {
      ...options,
      session: named?.sessionID ?? session,
    },
    { masked: true },
  )
  using books = new Books(cwd, { cwd })
  const accounts = await (sessionID ? workOf(books, sessionID) : recentWork(books, since, hasFindings(notebook)))
  if (hasFindings(notebook) || accounts.length > 0) return { directory, notebook, accounts }
  const sessions = since
    ? `no session was active in the last ${since}. Try a longer --since, or`
    : "OpenCode has no session to report on. Run the agent there, or use"
  throw new Refusal(`No research is logged in ${directory}, and ${sessions} --dir.`)
}

/** A project with no research and a quiet last day still gets a report: that of its latest session's plan. */
function recentWork(books: Books, since: string | undefined, hasResearch: boolean): Promise<Account[]> {
  const ids = books.recent(timeAgo(since ?? USUAL_AGE))
  for (const { message } of books.catalog.unreadable) warn(message)
  const wantsLatest = ids.length === 0 && !since && !hasResearch
  return plansOf(books, wantsLatest ? books.recent(0).slice(0, 1) : ids)
}

/** Nothing for a session that has a journal but is not in OpenCode's database. */
function workOf(books: Books, sessionID: string): Promise<Account[]> {
  return sharesOf(books, [sessionID]).catch((error) => {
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
