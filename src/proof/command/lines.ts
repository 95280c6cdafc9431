import type { Statement } from "unbash"
import { changesShell, nodesIn, parseShell } from "../../common/shell.ts"
import { READS_STATUS } from "./programs.ts"

/** The commands of a check, as written. Each must pass, in a shell of its own. Lines that need each other stay one. */
export function commandsOf(check: string): string[] {
  const text = check.replaceAll("\r\n", "\n")
  const script = text.includes("\n") ? parseShell(text) : undefined
  if (!script || script.errors?.length) return [check]
  const lines = linesOf(text, script.commands)
  const needEachOther = lines.some(
    ({ statements }, index) =>
      (index < lines.length - 1 && statements.some(changesShell)) ||
      (index > 0 && statements.slice(0, 1).some(readsEarlierStatus)),
  )
  return lines.length === 0 || needEachOther ? [check] : lines.map(({ text }) => text)
}

function readsEarlierStatus(statement: Statement): boolean {
  const first = nodesIn(statement).find(({ type }) => /^(?:Command|TestCommand|ArithmeticCommand|Case)$/.test(type))
  return nodesIn(first ?? statement, ({ type }) => type !== "CommandExpansion").some(
    (node) => (node.type === "SimpleExpansion" || node.type === "ParameterExpansion") && READS_STATUS.test(node.text),
  )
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
  const lineBreak = check.indexOf("\n", end)
  return lineBreak < 0 ? check.length : lineBreak
}
