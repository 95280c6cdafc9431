// Whether a check can fail. It is rehearsed with each of its commands passing and failing, to see whose exit status
// reaches the end.

import QuickLRU from "quick-lru"
import type { ParsedScript } from "unbash"
import { parseShell } from "../../common/shell.ts"
import { filesWrittenIn } from "./files.ts"
import { commandsOf } from "./lines.ts"
import { type Joint, type NodeLimit, type ReachedCommand, Rehearsal } from "./rehearse.ts"

export type Flaw =
  | { kind: "tests_nothing" }
  /** The failure of `command` is lost at the sign `by`. */
  | { kind: "hides_failure"; command: string; by: Joint }
  | { kind: "unfinished"; lacks: "quote" | "command" }

/** A check that takes more than this to follow is given the benefit of the doubt. */
const MOST_NODES = 30_000
const judged = new QuickLRU<string, Flaw | undefined>({ maxSize: 2000 })

export function flawOf(check: string): Flaw | undefined {
  if (!judged.has(check)) {
    const limit = { nodes: MOST_NODES }
    const flaws = commandsOf(check).map((command) => flawOfCommand(command, limit))
    // A line that tests nothing does no harm beside one that does.
    const isIdle = (flaw?: Flaw) => flaw?.kind === "tests_nothing"
    judged.set(check, flaws.every(isIdle) ? flaws[0] : flaws.find((flaw) => flaw && !isIdle(flaw)))
  }
  return judged.get(check)
}

function flawOfCommand(command: string, limit: NodeLimit): Flaw | undefined {
  const script = parseShell(command)
  if (!script) return undefined
  if (script.errors?.length) return unfinished(command, script)
  try {
    return judge((failing) => new Rehearsal(script, command, failing, limit))
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}

/** Other errors may be right in PowerShell or zsh, which also escape quotes in their own ways. */
function unfinished(command: string, { errors = [] }: ParsedScript): Flaw | undefined {
  if (/(?:&&|\|)$/.test(command.trimEnd())) return { kind: "unfinished", lacks: "command" }
  const isOpen = errors.some(({ message }) => /unterminated.*quote/i.test(message))
  return isOpen && !/[\\`]|@["']/.test(command) ? { kind: "unfinished", lacks: "quote" } : undefined
}

type Rehearse = (failing: ReadonlySet<string>) => Rehearsal

function judge(rehearse: Rehearse): Flaw | undefined {
  const ways = everyWay(rehearse)
  const tests = ways.flatMap(testsOf)
  const hidden = (step?: ReachedCommand): Flaw | undefined =>
    step && { kind: "hides_failure", command: step.text, by: step.joint }
  if (ways.every(({ passed }) => passed)) {
    return hidden(mainTest(tests)) ?? { kind: "tests_nothing" }
  }

  const deciding = new Map<string, ReachedCommand>()
  const steering = new Set<string>()
  for (const way of ways) {
    for (const step of testsOf(way)) {
      if (deciding.has(step.key)) continue
      const failing = new Set(way.failing)
      if (!failing.delete(step.key)) failing.add(step.key)
      const other = rehearse(failing)
      if (other.passed !== way.passed) deciding.set(step.key, step)
      else if (step.isRead || workOf(other) !== workOf(way)) steering.add(step.key)
    }
  }
  const lost = tests.filter(({ key }) => !deciding.has(key) && !steering.has(key))
  const heard = [...deciding.values(), ...tests.filter(({ isRead }) => isRead)]
  return hidden(mainTest(lost.filter((step) => !mayFail(step, heard))))
}

/** One rehearsal for each way through the script. The first `settled` tests keep the outcome that they have in `way`. */
function everyWay(rehearse: Rehearse, way = rehearse(new Set()), settled = 0): Rehearsal[] {
  const others = testsOf(way).flatMap(({ key, joint }, index) => {
    if (index < settled) return []
    const other = rehearse(new Set([...way.failing, key]))
    // A failure that is dropped at once opens no new way. Without this, each `;` would double their number.
    const isDropped =
      joint === ";" &&
      other.passed &&
      way.passed &&
      other.steps.length === way.steps.length &&
      workOf(other) === workOf(way)
    return isDropped ? [] : everyWay(rehearse, other, index + 1)
  })
  return [way, ...others]
}

/** The one that the check's author most likely meant as its test. */
function mainTest(tests: readonly ReachedCommand[]): ReachedCommand | undefined {
  const roles = ["suite", "assertion", "other", "chore"]
  return tests.toSorted((a, b) => roles.indexOf(a.role) - roles.indexOf(b.role))[0]
}

function testsOf({ steps }: Rehearsal): ReachedCommand[] {
  return steps.filter(({ role }) => role !== "idle")
}

function workOf({ steps }: Rehearsal): string {
  return steps.flatMap(({ key, isIdle }) => (isIdle ? [] : key)).join()
}

/** Whether a command whose exit status is lost only serves those that decide. */
function mayFail(step: ReachedCommand, deciding: readonly ReachedCommand[]): boolean {
  const judges = deciding.filter(({ role }) => role !== "chore")
  if (step.role === "chore" || step.text === "false" || judges.some((judge) => readsOutput(judge, step))) return true
  if (step.joint === "|") return step.role === "other" && judges.length > 0
  if (step.role !== "other") return step.role === "assertion" && step.joint === "&"
  const isWaived = judges.length > 0 && (step.joint === "&" || step.joint === "||" || step.joint === "if")
  const isInspected = judges.some(({ role, node }) => role === "assertion" && node.pos > step.node.pos)
  return isWaived || isInspected || step.isAfterRead
}

/** Through a pipe, or from a file. */
function readsOutput(reader: ReachedCommand, writer: ReachedCommand): boolean {
  if (reader.node === writer.node) return false
  if ([...writer.stages].some(([pipeline, stage]) => (reader.stages.get(pipeline) ?? 0) > stage)) return true
  const { pos, end } = reader.pipeline ?? reader.node
  const text = reader.source.slice(pos, end)
  const own = filesWrittenIn(reader.pipeline ?? reader.node)
  return filesWrittenIn(writer.pipeline ?? writer.node).some(
    ({ value }) => text.includes(value) && !own.some((file) => file.value === value),
  )
}
