// Arguments and options that several of the session commands take.
import { Option } from "commander"

export const SESSION = "a unique part of a session's id or title, or . for this directory's latest"

export interface ProjectFlags {
  project?: string[]
  json?: boolean
}

export function projectOption(): Option {
  return new Option("--project <dir>", "also read this project's old .opencode/opencode.db (repeatable)").argParser(
    (directory, earlier: string[] = []) => [...earlier, directory],
  )
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`
}
