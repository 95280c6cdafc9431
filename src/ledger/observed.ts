// A step is one message of the model, with the tool calls in it. This is a step as either host reports it, live or in
// its database, before anything in it is given to a task.
import { relative, resolve, sep } from "node:path"
import { realPath } from "../common/files.ts"
import { asText, isFields } from "../common/loose.ts"
import { projectOf } from "../common/project.ts"
import { kindOf, mayWrite } from "../common/tool-kinds.ts"
import type { Place } from "../plan/history/place.ts"

export interface ObservedStep {
  sessionID: string
  place: Place
  /** In ms since 1970. */
  startedAt: number
  /** In US dollars; 0 if the model has no price. */
  cost: number
  tokens: number
  /** In the message's order. */
  calls: ObservedCall[]
  /** The ids of git trees in the host's snapshot store. Unset outside git, and with snapshots off. */
  snapshots: { start?: string; end?: string }
  /** What differs between those, whoever changed it: absolute, or from the top of the worktree. */
  changed: readonly string[]
}

export interface ObservedCall {
  id: string
  tool: string
  input?: unknown
  /** It returned a result. A command does so whatever its exit code. */
  completed?: boolean
  metadata?: unknown
}

export interface TokenCounts {
  input?: number
  output?: number
  reasoning?: number
  cache?: { read?: number; write?: number }
}

const FILE_IN_PATCH = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$/gm

export function totalTokens({ input = 0, output = 0, reasoning = 0, cache }: TokenCounts = {}): number {
  return input + output + reasoning + (cache?.read ?? 0) + (cache?.write ?? 0)
}

/** The files that a call of an editing tool has written, as the model spelled them. */
export function editedFiles({ tool, input, completed }: ObservedCall): string[] {
  if (!completed || kindOf(tool) !== "edit") return []
  const inPatch = [...(textIn(input, "patchText") ?? "").matchAll(FILE_IN_PATCH)].map(([, path]) => path)
  return [textIn(input, "path") ?? textIn(input, "filePath"), ...inPatch].filter((path) => path !== undefined)
}

/** A command, a subagent or a tool that we do not know may change files without naming them. */
export function mayChangeAnyFile({ tool }: ObservedCall): boolean {
  return mayWrite(tool) && kindOf(tool) !== "edit"
}

export function commandOf({ tool, input }: ObservedCall): string | undefined {
  return kindOf(tool) === "run" ? textIn(input, "command") : undefined
}

/** Null after a time-out. Undefined if the command was refused or interrupted, or went on in the background. */
export function exitOf({ metadata, completed }: ObservedCall): number | null | undefined {
  if (!completed || !isFields(metadata)) return undefined
  if (metadata.timeout === true || metadata.exit === null) return null
  return typeof metadata.exit === "number" ? metadata.exit : undefined
}

/** The session of the subagent that the call runs. */
export function subagentOf({ tool, metadata }: ObservedCall): string | undefined {
  return kindOf(tool) === "delegate" ? (textIn(metadata, "sessionID") ?? textIn(metadata, "sessionId")) : undefined
}

/** Spells each path one way, as git does: from the top of the worktree, with forward slashes. */
export class Paths {
  private top: string | undefined

  /** `directory` is where the session runs. */
  constructor(private readonly directory: string) {}

  /** Most steps change no file, and never ask. */
  private get worktree(): string {
    this.top ??= projectOf(this.directory).worktree
    return this.top
  }

  ofEdited(path: string): string {
    return this.ofChanged(realPath(resolve(this.directory, path)))
  }

  ofChanged(path: string): string {
    return relative(this.worktree, resolve(this.worktree, path)).replaceAll(sep, "/")
  }
}

function textIn(fields: unknown, name: string): string | undefined {
  return isFields(fields) ? asText(fields[name]) : undefined
}
