// Sessions that work in one worktree at once see each other's changes in their snapshots. A step that overlaps ours is a
// rival, and this decides whose a change is. Each side decides by the same rule, so that one of them keeps it.
import { basename } from "node:path"
import type { Move } from "./head-moves.ts"

/** What one step has done, as far as that is known. Paths are from the top of the worktree, and times in ms. */
export interface Doings {
  message: string
  startedAt: number
  /** Infinity while it runs. */
  endedAt: number
  /** Written by a call that names its files. */
  edited: readonly string[]
  /** One for each call that may change any file: its command, or nothing to read. */
  commands: readonly string[]
  /** What differs between its snapshots, once it has ended. */
  changed: readonly string[]
}

/** `contested` is ours for want of a sign that it is theirs. */
export type Whose = "ours" | "theirs" | "contested"

/** An edit of a file goes before a command that names it, and that before any command. Of equals, the first to end has it. */
export function whoseFile(path: string, savedAt: number | undefined, ours: Doings, rivals: readonly Doings[]): Whose {
  const sign = ({ edited, commands }: Doings) => {
    if (edited.includes(path)) return 3
    return commands.some((command) => names(command, path)) ? 2 : Math.min(1, commands.length)
  }
  const mayHaveSaved = (rival: Doings) =>
    savedAt === undefined ? sign(rival) > 1 || rival.changed.includes(path) : isWithin(savedAt, rival)
  const suspects = rivals.filter(mayHaveSaved)
  const equals = suspects.filter((rival) => sign(rival) === sign(ours))
  if (suspects.some((rival) => sign(rival) > sign(ours))) return "theirs"
  if (equals.some((rival) => endsBefore(rival, ours) && rival.changed.includes(path))) return "theirs"
  return equals.length > 0 ? "contested" : "ours"
}

/** A commit is theirs if a rival's command says more of it than ours does. */
export function isRivalsCommit({ action, second }: Move, ours: Doings, rivals: readonly Doings[]): boolean {
  const subject = action.slice(action.indexOf(": ") + 2)
  const sign = ({ commands }: Doings) =>
    ["git", "commit", subject].findLastIndex((word) => commands.some((command) => command.includes(word)))
  const ranThen = ({ startedAt, endedAt }: Doings) => second >= Math.floor(startedAt / 1000) && second <= endedAt / 1000
  return rivals.some((rival) => ranThen(rival) && sign(rival) > sign(ours))
}

function names(command: string, path: string): boolean {
  const name = basename(path).replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
  return new RegExp(`(?<![\\w.-])${name}(?![\\w.-])`).test(command)
}

function isWithin(time: number, { startedAt, endedAt }: Doings): boolean {
  return time >= startedAt && Math.floor(time) <= endedAt
}

function endsBefore(one: Doings, other: Doings): boolean {
  return one.endedAt === other.endedAt ? one.message < other.message : one.endedAt < other.endedAt
}
