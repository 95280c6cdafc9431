import { type Command, Option } from "commander"
import { recentSessions, type Summary, summarise, summaryJSON } from "../../app/work/summary.ts"
import { count } from "../../common/words.ts"
import { sumOf } from "../../ledger/tally.ts"
import { spendingTexts } from "../../ledger/words.ts"
import { examples, SESSION } from "../options.ts"
import { columns, EXIT, paint, print, printJSON, warn } from "../output.ts"
import { existingFolder } from "../research-filters.ts"
import { resolveSessionID } from "../session-arg.ts"
import { sinceOption, timeAgo, USUAL_AGE } from "../since.ts"
import { summaryMarkdown } from "../summary/markdown.ts"
import { summaryLines } from "../summary/text.ts"

const RULE_COLUMNS = 80

interface Flags {
  since?: string
  dir?: string
  markdown?: boolean
  json?: boolean
}

export function addSummary(program: Command): void {
  program
    .command("summary")
    .description("say what was done, proven, changed and spent")
    .argument("[session...]", `${SESSION} (default: this project's recent sessions)`)
    .addOption(sinceOption())
    .option("--dir <dir>", "the project (default: the one you are in)")
    .addOption(new Option("--markdown", "print Markdown, for a pull request or a note").conflicts("json"))
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("logbook summary", "logbook summary --since 3d", "logbook summary . --markdown > pull-request.md"),
    )
    .action(async (parts: string[], { since = USUAL_AGE, dir = ".", markdown, json }: Flags) => {
      const where = { cwd: existingFolder(dir) }
      const named = new Set<string>()
      for (const part of parts) named.add(await resolveSessionID(part, where))
      const summaries = await summarise(named.size > 0 ? [...named] : recent(where.cwd, since), where)

      if (json) {
        for (const { session, gaps } of summaries) for (const gap of gaps) warn(`${session.id}: ${gap}`)
        printJSON(summaries.map(summaryJSON))
      } else if (summaries.length === 0) {
        warn(`No session of this project was active in the last ${since}. Try a longer --since, or --dir.`)
      } else print(markdown ? asMarkdown(summaries) : asText(summaries))
    })
}

function recent(directory: string, age: string): string[] {
  const { ids, unreadable } = recentSessions(directory, timeAgo(age), { cwd: directory })
  for (const { message } of unreadable) warn(message)
  if (unreadable.length > 0 && ids.length === 0) process.exitCode = EXIT.failed
  return ids
}

function asText(summaries: readonly Summary[]): string[] {
  const rule = ["", paint("dim", "─".repeat(Math.min(columns(), RULE_COLUMNS))), ""]
  const lines = summaries.flatMap((summary, index) => [...(index > 0 ? rule : []), ...summaryLines(summary, columns())])
  const total = [count(summaries.length, "session"), ...spendingTexts(sumOf(summaries.map(({ total }) => total)))]
  return summaries.length > 1 ? [...lines, ...rule, paint("bold", `In all: ${total.join(" · ")}`)] : lines
}

function asMarkdown(summaries: readonly Summary[]): string[] {
  return summaries.flatMap((summary, index) => [...(index > 0 ? [""] : []), ...summaryMarkdown(summary)])
}
