import { type Command, Option } from "commander"
import { plain, width, wrap } from "../common/text.ts"
import { inventory } from "../research/digest.ts"
import { experimentsCSV, notebookJSON } from "../research/export.ts"
import { hasFindings, type Notebook } from "../research/notebook.ts"
import { pageSections, type Row, type Tone } from "../research/page.ts"
import { columns, paint, print, printJSON, type Style } from "./output.ts"
import { type Filters, openNotebook, withFilters } from "./research-filters.ts"

const MOST_ROWS = 20
const STYLES: Record<Tone, Style> = { muted: "dim", good: "green", busy: "yellow", bad: "red" }

export function addResearch(program: Command): void {
  withFilters(program.command("research").description("print the project's research notebook"))
    .option("--all", `list everything, not only ${MOST_ROWS} of each kind`)
    .option("--json", "print the notebook as JSON")
    .addOption(new Option("--csv", "print the experiments as CSV").conflicts("json"))
    .action(async (options: Filters & { all?: boolean; json?: boolean; csv?: boolean }) => {
      const { directory, notebook } = await openNotebook(options)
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

function rowLines({ mark, tone, text, detail, depth }: Row, columns: number): string[] {
  const indent = "  ".repeat(depth + 1)
  const room = Math.max(10, columns - indent.length - 2)
  const [said, aside] = [plain(text), plain(detail)]
  const lines =
    said && aside && width(`${said}  ${aside}`) <= room
      ? [`${said}  ${paint("dim", aside)}`]
      : [...(said ? wrap(said, room) : []), ...(aside ? wrap(aside, room).map((line) => paint("dim", line)) : [])]
  return lines.map((line, index) => `${indent}${index === 0 ? paint(STYLES[tone], mark) : " "} ${line}`)
}
