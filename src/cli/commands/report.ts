import { writeFileSync } from "node:fs"
import { resolve } from "node:path"
import type { Command } from "commander"
import { fileError, Refusal } from "../../common/errors.ts"
import { plain } from "../../common/text.ts"
import { hasFindings } from "../../research/notebook/notebook.ts"
import { print, printJSON } from "../output.ts"
import { type Filters, openNotebook, withFilters } from "../research-filters.ts"

export function addReport(program: Command): void {
  withFilters(program.command("report").description("write the project's research as one HTML page"))
    .option("--out <file>", "where to write it; - is stdout", "logbook-report.html")
    .option("--json", "print the file's path as JSON")
    .action(async (options: Filters & { out: string; json?: boolean }) => {
      const { directory, notebook } = openNotebook(options)
      if (!hasFindings(notebook)) {
        throw new Refusal(`No research is logged in ${directory}. Ask the agent to log its experiments, or use --dir.`)
      }
      const { renderReport } = await import("../../report/report.ts")
      const page = renderReport(directory, notebook)
      if (options.out === "-") return print(page)
      const file = resolve(options.out)
      try {
        writeFileSync(file, page)
      } catch (error) {
        throw fileError(`write ${file}`, error)
      }
      if (options.json) printJSON({ file })
      else print(`Wrote ${plain(file)}`)
    })
}
