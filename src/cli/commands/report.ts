import { existsSync, lstatSync, writeFileSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import type { Command } from "commander"
import { fileError, Refusal } from "../../common/errors.ts"
import { projectOf, realPath } from "../../common/project.ts"
import { plain } from "../../common/text.ts"
import { hasFindings } from "../../research/notebook/notebook.ts"
import { print, printJSON } from "../output.ts"
import { type Filters, openNotebook, withFilters } from "../research-filters.ts"

export function addReport(program: Command): void {
  withFilters(program.command("report").description("write the project's research as one HTML page"))
    .option("--out <file>", "where to write it; - is stdout", "logbook-report.html")
    .option("--json", "print the file's path as JSON")
    .action(async (options: Filters & { out: string; json?: boolean }, command: Command) => {
      const { directory, notebook } = openNotebook(options)
      if (!hasFindings(notebook)) {
        throw new Refusal(`No research is logged in ${directory}. Ask the agent to log its experiments, or use --dir.`)
      }
      const { renderReport } = await import("../../report/report.ts")
      const page = renderReport(directory, notebook)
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

/** A cloned repository can bring a symlink along, and it must not aim the report at a file that nobody named. */
function refuseLinkOutOfProject(file: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return
  const target = existsSync(file) ? realPath(file) : undefined
  if (target?.startsWith(join(projectOf(dirname(file)).worktree, sep))) return
  const leads = target ? `out of the project, to ${target}` : "to a file that does not exist"
  throw new Refusal(`${file} is a symlink ${leads}. Remove it, or name the file to write with --out.`)
}
