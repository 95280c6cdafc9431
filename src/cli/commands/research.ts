import { type Command, Option } from "commander"
import { Refusal } from "../../common/errors.ts"
import { plain, wrap } from "../../common/text.ts"
import { hasFindings, type Notebook } from "../../research/notebook/notebook.ts"
import { inventory } from "../../research/present/digest.ts"
import { experimentsCSV, notebookJSON } from "../../research/present/export.ts"
import { layOut } from "../../research/present/layout.ts"
import { pageSections, type Row, type RowTone } from "../../research/present/page.ts"
import { columns, paint, print, printJSON, type Style } from "../output.ts"
import { type Filters, openNotebook, withFilters } from "../research-filters.ts"
import { addResearchImport } from "./research-import.ts"

const MOST_ROWS = 20
const STYLES: Record<RowTone, Style> = { muted: "dim", success: "green", warning: "yellow", error: "red" }

export function addResearch(program: Command): void {
  const research = withFilters(program.command("research").description("print the project's research notebook"))
    .option("--all", `list everything, not only ${MOST_ROWS} of each kind`)
    .option("--json", "print the notebook as JSON")
    .addOption(new Option("--csv", "print the experiments as CSV").conflicts("json"))
    .action(async (options: Filters & { all?: boolean; json?: boolean; csv?: boolean }) => {
      const { directory, notebook, sessionID } = await openNotebook(options, { masked: options.json || options.csv })
      if (sessionID && !hasFindings(notebook)) {
        throw new Refusal(
          `${sessionID} has no findings in this project. Leave out --session, or give --dir its directory.`,
        )
      }
      if (options.json) return printJSON(notebookJSON(notebook))
      if (options.csv) return print(experimentsCSV(notebook))
      if (!hasFindings(notebook)) {
        return print(
          `No research is logged in ${plain(directory)}. Ask the agent to log its experiments, or use --dir.`,
        )
      }
      const lines = notebookLines(notebook, columns(), options.all ? Number.POSITIVE_INFINITY : MOST_ROWS)
      print([...wrap(`${plain(directory)}: ${inventory(notebook)}`, columns()), "", ...lines])
    })
  addResearchImport(research)
}

/** The notebook's sections, with a blank line between them. None if it is empty. */
export function notebookLines(notebook: Notebook, columns: number, most = MOST_ROWS): string[] {
  return pageSections(notebook, most)
    .flatMap(({ title, rows, more }) => [
      "",
      paint("bold", title) + (more ? paint("dim", ` (${more} more: logbook research --all)`) : ""),
      ...rows.flatMap((row) => rowLines(row, columns)),
    ])
    .slice(1)
}

function rowLines(row: Row, columns: number): string[] {
  return layOut(row, columns - 2).map(
    ({ lead, text, detail }) => `  ${paint(STYLES[row.tone], lead)}${text}${paint("dim", detail)}`,
  )
}
