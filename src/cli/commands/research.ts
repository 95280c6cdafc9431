import { type Command, Option } from "commander"
import { driftFromBest } from "../../app/research/code.ts"
import { Refusal } from "../../common/errors.ts"
import { projectOf } from "../../common/project.ts"
import { plain, wrap } from "../../common/text.ts"
import { hasFindings, type Notebook } from "../../research/notebook/notebook.ts"
import { inventory } from "../../research/present/digest.ts"
import { experimentsCSV, notebookJSON } from "../../research/present/export.ts"
import { layOut } from "../../research/present/layout.ts"
import { type PageSection, pageSections, type Row, type RowTone } from "../../research/present/page.ts"
import { PARTIAL_MATCH } from "../../research/present/recall.ts"
import { columns, paint, print, printJSON, type Style } from "../output.ts"
import { search, searchSections } from "../render/research-search.ts"
import { type Filters, openNotebook, withFilters } from "../research-filters.ts"
import { addResearchDiff, addResearchRestore } from "./research-code.ts"
import { addResearchImport } from "./research-import.ts"

const MOST_ROWS = 20
const STYLES: Record<RowTone, Style> = { muted: "dim", success: "green", warning: "yellow", error: "red" }

export function addResearch(program: Command): void {
  const research = withFilters(program.command("research").description("print the project's research notebook"))
    .option("--search <words...>", "list only what has these words, with its date and session")
    .option("--all", `list everything, not only ${MOST_ROWS} of each kind`)
    .option("--json", "print the notebook as JSON")
    .addOption(new Option("--csv", "print the experiments as CSV").conflicts(["json", "search"]))
    .action(async (options: Filters & { search?: string[]; all?: boolean; json?: boolean; csv?: boolean }) => {
      const { cwd, directory, notebook, sessionID } = await openNotebook(options, {
        masked: options.json || options.csv,
      })
      if (sessionID && !hasFindings(notebook)) {
        throw new Refusal(
          `${sessionID} has no findings in this project. Leave out --session, or give --dir its directory.`,
        )
      }
      const most = options.all ? Number.POSITIVE_INFINITY : MOST_ROWS
      if (options.search) return printSearch(notebook, options.search.join(" "), most, options.json)
      if (options.json) return printJSON(notebookJSON(notebook))
      if (options.csv) return print(experimentsCSV(notebook))
      if (!hasFindings(notebook)) {
        return print(
          `No research is logged in ${plain(directory)}. Ask the agent to log its experiments, or use --dir.`,
        )
      }
      const lines = sectionLines(
        pageSections(notebook, most, undefined, await driftFromBest(projectOf(cwd), notebook)),
        columns(),
      )
      print([...wrap(`${plain(directory)}: ${inventory(notebook)}`, columns()), "", ...lines])
    })
  addResearchDiff(research)
  addResearchRestore(research)
  addResearchImport(research)
}

function printSearch(notebook: Notebook, words: string, most: number, asJSON = false): void {
  const found = search(notebook, words, asJSON ? Number.POSITIVE_INFINITY : most)
  if (asJSON) printJSON(found.kinds.flatMap(({ matches }) => matches))
  else if (found.kinds.length === 0) print("Nothing in the notebook has any of those words.")
  else print([...(found.isPartial ? [PARTIAL_MATCH, ""] : []), ...sectionLines(searchSections(found), columns())])
}

/** The notebook's sections, with a blank line between them. None if it is empty. */
export function notebookLines(notebook: Notebook, columns: number): string[] {
  return sectionLines(pageSections(notebook, MOST_ROWS), columns)
}

function sectionLines(sections: readonly PageSection[], columns: number): string[] {
  return sections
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
