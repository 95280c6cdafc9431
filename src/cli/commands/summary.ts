import { type Command, Option } from "commander"
import type { Account } from "../../app/account/account.ts"
import { Books } from "../../app/account/books.ts"
import { fileJSON, sessionJSON } from "../../app/account/json.ts"
import { plansOf, sharesOf } from "../../app/account/of-sessions.ts"
import { count } from "../../common/words.ts"
import { sumOf } from "../../ledger/tally.ts"
import { spendingTexts } from "../../ledger/words.ts"
import { examples, SESSION } from "../options.ts"
import { columns, EXIT, paint, print, printJSON, warn } from "../output.ts"
import { existingFolder } from "../research-filters.ts"
import { sinceOption, timeAgo, USUAL_AGE } from "../since.ts"
import { accountMarkdown } from "../summary/markdown.ts"
import { namedAccounts } from "../summary/named.ts"
import { accountLines } from "../summary/text.ts"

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
    .argument("[plan...]", `a plan's Markdown file, or ${SESSION} (default: this project's recent plans)`)
    .addOption(sinceOption())
    .option("--dir <dir>", "the project (default: the one you are in)")
    .addOption(new Option("--markdown", "print Markdown, for a pull request or a note").conflicts("json"))
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("logbook summary", "logbook summary --since 3d", "logbook summary PLAN.md --markdown > pull-request.md"),
    )
    .action(async (names: string[], { since = USUAL_AGE, dir = ".", markdown, json }: Flags) => {
      const cwd = existingFolder(dir)
      using books = new Books(cwd, { cwd })
      // The JSON of recent work is a list of sessions.
      const accounts =
        names.length > 0
          ? await namedAccounts(books, names)
          : await (json ? sharesOf : plansOf)(books, recent(books, since))

      if (json) printAsJSON(accounts)
      else if (accounts.length === 0) {
        warn(`No session of this project was active in the last ${since}. Try a longer --since, or --dir.`)
      } else print(markdown ? asMarkdown(accounts) : asText(accounts))
    })
}

function recent(books: Books, age: string): string[] {
  const ids = books.recent(timeAgo(age))
  const { unreadable } = books.catalog
  for (const { message } of unreadable) warn(message)
  if (unreadable.length > 0 && ids.length === 0) process.exitCode = EXIT.failed
  return ids
}

function printAsJSON(accounts: readonly Account[]): void {
  for (const { file, sessions, gaps } of accounts) for (const gap of gaps) warn(`${file ?? sessions[0]?.id}: ${gap}`)
  const all = accounts.map((account) => (account.file ? fileJSON(account) : sessionJSON(account)))
  printJSON(accounts.length === 1 && accounts[0]?.file ? all[0] : all)
}

function asText(accounts: readonly Account[]): string[] {
  const rule = ["", paint("dim", "─".repeat(Math.min(columns(), RULE_COLUMNS))), ""]
  const lines = accounts.flatMap((account, index) => [...(index > 0 ? rule : []), ...accountLines(account, columns())])
  const sessions = new Set(accounts.flatMap((account) => account.sessions.map(({ id }) => id)))
  const total = [count(sessions.size, "session"), ...spendingTexts(sumOf(accounts.map(({ total }) => total)))]
  // A file and one of its sessions may both be named, and then a sum would count that session twice.
  const made = accounts.flatMap(({ parts }) => parts.flatMap(({ steps }) => steps.filter(({ from }) => !from)))
  const addsUp = accounts.length > 1 && new Set(made.map(({ message }) => message)).size === made.length
  return addsUp ? [...lines, ...rule, paint("bold", `In all: ${total.join(" · ")}`)] : lines
}

function asMarkdown(accounts: readonly Account[]): string[] {
  return accounts.flatMap((account, index) => [...(index > 0 ? [""] : []), ...accountMarkdown(account)])
}
