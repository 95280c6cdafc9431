import { Refusal } from "../../common/errors.ts"
import { some } from "../../common/words.ts"
import { readAutoresearch } from "./autoresearch.ts"
import type { Choice, ForeignLog } from "./log.ts"
import { readResultsTable } from "./table.ts"

/** Tells the kind of log by its content, since people rename files. */
export function readForeignLog(text: string, choice: Choice): ForeignLog {
  if (text.trim() === "") throw new Refusal("It is empty. Give pi-autoresearch's log or a results.tsv.")
  const isJSON = /^[ \t]*\{\s*"/m.test(text.slice(0, 4096))
  const log = isJSON ? readAutoresearch(text, choice) : readResultsTable(text, choice)
  if (log.series.length > 0) return log
  const reasons = log.skipped.length > 0 ? ` (${some(log.skipped, 3, "; ")})` : ""
  throw new Refusal(
    `It holds no finished run${reasons}. Give pi-autoresearch's log, with one run on each line, or a results.tsv.`,
  )
}
