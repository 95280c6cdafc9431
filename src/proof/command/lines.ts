import type { Statement } from "unbash"
import { changesShell, nodesIn, parseShell } from "../../common/shell.ts"
import { READS_STATUS } from "./programs.ts"

/** The commands of a check, as written. Each must pass, in a shell of its own. Lines that need each other stay one. */
export function commandsOf(check: string): string[] {
  const script = check.includes("\n") ? parseShell(check) : undefined
  if (!script || script.errors?.length) return [check]
  const lines = linesOf(check, script.commands)
  const needEachOther = lines.some(
    ({ text, statements }, index) =>
      (index < lines.length - 1 && statements.some(changesShell)) ||
      (index > 0 && READS_STATUS.test(text.slice(0, (statements[0]?.end ?? 0) - (statements[0]?.pos ?? 0)))),
  )
  return lines.length === 0 || needEachOther ? [check] : lines.map(({ text }) => text)
}

function linesOf(check: string, statements: readonly Statement[]): { text: string; statements: Statement[] }[] {
  const lines: { start: number; end: number; statements: Statement[] }[] = []
  for (const statement of statements) {
    const last = lines.at(-1)
    const line = last && statement.pos < last.end ? last : { start: statement.pos, end: 0, statements: [] }
    if (line !== last) lines.push(line)
    line.statements.push(statement)
    line.end = Math.max(line.end, endOfLine(check, statement))
  }
  return lines.map(({ start, end, statements }) => ({ text: check.slice(start, end), statements }))
}

/** A here-document's text lies behind the statement that it belongs to. */
function endOfLine(check: string, statement: Statement): number {
  const documents = nodesIn(statement, ({ type }) => type !== "Word").filter((node) => node.type === "HereDoc")
  const end = Math.max(statement.end, ...documents.map(({ closing }) => closing?.end ?? check.length))
  const lineBreak = check.slice(end).search(/\r?\n/)
  return lineBreak < 0 ? check.length : end + lineBreak
}
