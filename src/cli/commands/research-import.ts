import { type Command, Option } from "commander"
import { plain } from "../../common/text.ts"
import { count, some } from "../../common/words.ts"
import { examples } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { type Filters, projectDirectory } from "../research-filters.ts"

const MOST_SKIPPED = 10
const NO_VERDICTS =
  "No column of verdicts was found, so every run counts as a success. If some were not, add a column `status` with keep, discard or crash, and import again."

export function addResearchImport(research: Command): void {
  research
    .command("import")
    .description("add another tool's log of experiments to the notebook")
    .argument("[file]", "pi-autoresearch's log, which is the default, or a table such as results.tsv")
    .option("--metric <key>", "the metric to improve, where the log does not make that clear")
    .addOption(new Option("--better <direction>", "which way it improves").choices(["lower", "higher"]))
    .option("--dir <dir>", "the project (default: the one you are in)")
    .option("--json", "print what was imported as JSON")
    .addHelpText(
      "after",
      examples("logbook research import", "logbook research import results.tsv --metric score --better higher"),
    )
    .action(async (file: string | undefined, _, command: Command) => {
      // `research` has flags of the same names, and commander gives them to it.
      const options = command.optsWithGlobals<Filters & { json?: boolean }>()
      const { importResearch, logFile } = await import("../../app/research/import.ts")
      const directory = projectDirectory(options.dir)
      const imported = await importResearch(directory, logFile(directory, file), options)
      const { series, skipped, lacksVerdicts, added, journal } = imported
      if (lacksVerdicts) warn(NO_VERDICTS)
      if (skipped.length > 0)
        warn(`Skipped ${count(skipped.length, "line")}:\n  ${some(skipped, MOST_SKIPPED, "\n  ")}`)

      const summaries = series.map(({ metric, better, runs }) => ({ metric, better, runs: runs.length }))
      const known = summaries.reduce((sum, { runs }) => sum + runs, 0) - added
      if (options.json) return printJSON({ added, known, skipped, series: summaries, journal: journal ?? null })
      const already = known > 0 ? ` The notebook already had ${count(known, "run")} of this log.` : ""
      print([
        `${added > 0 ? `Imported ${count(added, "run")}.` : journal ? "Updated the imported runs." : "Nothing is new."}${already}`,
        ...summaries.map(
          ({ metric, better, runs }) => `  ${plain(metric)}, ${better} is better: ${count(runs, "run")}`,
        ),
        "`logbook research` and `logbook report` show them.",
      ])
    })
}
