// A check as list items: `check:` with a code span for each command, or with a fenced block for a script.
import { changesShell, parseShell } from "../../common/shell.ts"
import { plain } from "../../common/text.ts"
import type { OutlineEntry } from "./entries.ts"

const LABEL = String.raw`^\*{0,2}check(?::\*{0,2}|\*{0,2}:)`
const WITH_SPAN = new RegExp(`${LABEL}\\s*(?:\`([^\`]+)\`|(\`\`+) (.+) \\2)$`, "i")
const BARE = new RegExp(`${LABEL}$`, "i")
const FENCE = /^(\s*)(`{3,}|~{3,})[\w ]*$/

/** The command of an item that holds a check and nothing else. It is taken from `lines`, where its spacing is whole. */
export function readCheck(
  { text, line, lastLine, level, quote }: OutlineEntry,
  lines: readonly string[],
): string | undefined {
  if (level) return undefined
  const lineAt = (index: number) => lines[index]?.slice(quote.length)
  if (BARE.test(text)) return fencedScript(lineAt, line + 1)
  const cleaned = spanIn(text)
  if (!cleaned) return undefined
  const written = lines.slice(line, lastLine + 1).map((each) => each.slice(quote.length).trim())
  const exact = spanIn(written.join(" ").replace(/^.*?(?=check)/i, ""))
  return exact ? withoutControls(exact) : cleaned
}

function spanIn(text: string): string | undefined {
  const match = WITH_SPAN.exec(text)
  return (match?.[1] ?? match?.[3])?.trim() || undefined
}

function fencedScript(lineAt: (index: number) => string | undefined, from: number): string | undefined {
  let index = lineAt(from)?.trim() ? from : from + 1
  const [, indent = "", fence] = FENCE.exec(lineAt(index) ?? "") ?? []
  if (!fence) return undefined
  const script: string[] = []
  for (let line = lineAt(++index); !line?.trim().startsWith(fence); line = lineAt(++index)) {
    if (line === undefined) return undefined
    script.push(line.startsWith(indent) ? line.slice(indent.length) : line)
  }
  return withoutControls(script.join("\n")).trim() || undefined
}

/** One check whose lines each run in a shell of their own. */
export function joinChecks(commands: readonly string[]): string {
  if (commands.length < 2) return commands.join("")
  const scripts = commands.map(parseShell)
  // What we cannot parse is not split into lines again, so the shell itself must stop at a failure.
  if (scripts.some((script) => !script || script.errors?.length)) return commands.map(inSubshell).join(" && ")
  const leaks = scripts.map((script, index) => index < commands.length - 1 && script && changesShell(script))
  return commands.map((command, index) => (leaks[index] ? inSubshell(command) : command)).join("\n")
}

/** `((` would start arithmetic, and a comment or a here-document would swallow the `)`. */
function inSubshell(command: string): string {
  return `(${command.startsWith("(") ? " " : ""}${command}${/[#\n]/.test(command) ? "\n" : ""})`
}

/** The lines that read back as this check, without their indentation. */
export function checkLines(check: string): string[] {
  const script = withoutControls(check.replaceAll("\r\n", "\n")).trim()
  if (!script) return []
  const lines = script.split("\n")
  const longest = (text: string) => Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length))
  if (lines.some((line) => !line || line !== line.trim()) || joinChecks(lines) !== script) {
    const fence = "`".repeat(Math.max(3, longest(script) + 1))
    return ["- check:", ...[`${fence}sh`, ...lines, fence].map((line) => `  ${line}`)]
  }
  return lines.map((line) => {
    const fence = "`".repeat(longest(line) + 1)
    return fence.length > 1 ? `- check: ${fence} ${line} ${fence}` : `- check: ${fence}${line}${fence}`
  })
}

/** Keeps the spacing. A terminal would obey the rest, and a person could not see what runs. */
function withoutControls(text: string): string {
  return text.replace(/[^\t\n\p{Zs}]+/gu, plain)
}
