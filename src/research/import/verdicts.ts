// Finds the columns of a table that say what became of each run, whatever they are called, and reads them together.
import { quote, vocabulary } from "../../common/loose.ts"
import { isFilled } from "./cells.ts"
import { type ImportedStatus, readVerdict, verdictNamed } from "./log.ts"

/** Where columns differ, the worst counts: a wrong result is no success, though it was kept. */
const WORST_FIRST: ImportedStatus[] = ["crash", "failed", "discard", "keep"]

/** Headings that ask a question, by the verdict that the unwelcome answer stands for. */
const questionOf = vocabulary({
  discard: "discarded reverted rejected",
  crash: "crashed error",
  failed: "fail",
  kept: "keep accepted",
  correct: "correctness pass passed success ok valid",
})
const ANSWERS: Record<NonNullable<ReturnType<typeof questionOf>>, Record<"yes" | "no", ImportedStatus>> = {
  discard: { yes: "discard", no: "keep" },
  crash: { yes: "crash", no: "keep" },
  failed: { yes: "failed", no: "keep" },
  kept: { yes: "keep", no: "discard" },
  correct: { yes: "keep", no: "failed" },
}
const SIGNS: Record<string, "yes" | "no"> = { "✓": "yes", "✔": "yes", "✅": "yes", "✗": "no", "✘": "no", "❌": "no" }
const answerNamed = vocabulary({ yes: "y true", no: "n false" })

export interface VerdictColumn {
  index: number
  heading: string
  read(cell: string): ImportedStatus | undefined
}

/** The column as one of verdicts, if it `isStatus` or half of its cells read so. Under a telling heading, one is enough. */
export function verdictColumn(
  { index, heading }: Omit<VerdictColumn, "read">,
  cells: readonly string[],
  isStatus: boolean,
): VerdictColumn | undefined {
  const question = questionOf(heading)
  const filled = cells.filter(isFilled)
  // A column with other numbers than these measures something, as `correctness` may.
  const isBinary = filled.every((cell) => !/^\p{Nd}/u.test(cell) || cell === "0" || cell === "1")
  const answered = (cell: string) => {
    const digit = isBinary ? { 0: "no" as const, 1: "yes" as const }[cell] : undefined
    const answer = digit ?? SIGNS[cell.charAt(0)] ?? answerNamed(/^\p{L}+/u.exec(cell)?.[0] ?? "")
    return question && answer && ANSWERS[question][answer]
  }
  const known = filled.filter((cell) => answered(cell) ?? verdictNamed(cell) ?? troubleIn(cell))
  const enough = question && isBinary ? 1 : filled.length / 2
  if (!isStatus && (known.length === 0 || known.length < enough)) return undefined
  const read = (cell: string) => answered(cell) ?? readVerdict(cell) ?? troubleIn(cell)
  // A column that only names what went wrong is blank for a good run.
  const isBlankGood = !isStatus && !filled.some((cell) => read(cell) === "keep")
  return { index, heading, read: (cell) => (isBlankGood && !isFilled(cell) ? "keep" : read(cell)) }
}

/** With no such columns, every run is kept. */
export function verdictOf(
  cells: readonly string[],
  columns: readonly VerdictColumn[],
): { verdict: ImportedStatus } | { unclear: string } {
  const said = columns.map(({ index, read }) => read(cells[index] ?? ""))
  const verdict = WORST_FIRST.find((each) => said.includes(each)) ?? "keep"
  const unclear = verdict === "keep" ? columns[said.indexOf(undefined)] : undefined
  if (!unclear) return { verdict }
  return { unclear: `its ${unclear.heading} is ${quote(cells[unclear.index] ?? "")}, not keep, discard or crash` }
}

/** Such as `compile_error` or `tests failed`. */
function troubleIn(cell: string): ImportedStatus | undefined {
  const verdict = verdictNamed(/^(?!not?[ _-])\p{L}+[ _-](\p{L}+)$/iu.exec(cell)?.[1] ?? "")
  return verdict === "keep" ? undefined : verdict
}
