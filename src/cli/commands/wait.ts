import { type Command, InvalidArgumentError } from "commander"
import { withPresentProof } from "../../app/proof/session-proof.ts"
import { Refusal } from "../../common/errors.ts"
import { plain } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { isRunning, type Session, type State } from "../../sessions/session.ts"
import type { Survey } from "../../sessions/survey.ts"
import { followUntil } from "../../sessions/watch/follow.ts"
import { examples, type ProjectFlags, projectOption, SESSION } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { stateWord, titleOf } from "../render/session-words.ts"
import { resolveSessionID } from "../session-arg.ts"

const TASKS_OPEN = 4
const TIMED_OUT = 124
const EXIT_CODES: Record<State, number> = { idle: 0, error: 1, interrupted: 2, waiting: 3, working: TIMED_OUT }
/** The longest that a timer can wait. */
const MOST_SECONDS = Math.floor((2 ** 31 - 1) / 1000)

interface Flags extends ProjectFlags {
  any?: boolean
  next?: boolean
  requireDone?: boolean
  timeout?: number
}

/** One of the sessions that are waited for. */
interface Awaited {
  id: string
  /** As it was last seen, or as it was when it stopped. */
  session?: Session
  /** False until the turn that is waited for has begun. */
  begun: boolean
  stopped: boolean
}

export function addWait(program: Command): void {
  program
    .command("wait")
    .description("wait until sessions stop working")
    .argument("<session...>", SESSION)
    .option("--any", "return when the first of them stops")
    .option("--next", "if a session is not running, wait for its next turn")
    .option("--require-done", "exit with 4 if a session stops with tasks open, or done against their checks")
    .option("--timeout <seconds>", "give up after this long", parseSeconds)
    .addOption(projectOption())
    .option("--json", "print the session instead of its state; for several, an array")
    .addHelpText(
      "after",
      "\nExit code: 0 idle, 1 error, 2 interrupted, 3 waiting for you, 4 tasks open, 124 timed out." +
        "\nWith several sessions it is the first that is not 0.",
    )
    .addHelpText(
      "after",
      examples("logbook wait . --require-done && npm test", "logbook wait uF3lvS k2Qx7d --any --timeout 600"),
    )
    .action(async (names: string[], flags: Flags) => {
      const where = { projects: flags.project }
      const ids = await Promise.all(names.map((name) => resolveSessionID(name, where)))
      const awaited = await waitFor(ids, where, flags)
      for (const each of flags.requireDone ? awaited : []) each.session &&= await withPresentProof(each.session)
      const sessions = awaited.flatMap(({ session }) => session ?? [])
      if (flags.json) printJSON(names.length > 1 ? sessions : sessions[0])
      else if (names.length === 1) print(sessions.map(stateWord))
      else print(sessions.map((session) => `${stateWord(session).padEnd(13)}${plain(session.id)}  ${titleOf(session)}`))
      process.exitCode = awaited.map((each) => exitCodeOf(each, flags)).find((code) => code !== 0) ?? 0
      if (awaited.some(({ stopped }) => !stopped)) warn(`Timed out after ${flags.timeout} s.`)
    })
}

/** All of them; or with `any`, those that have stopped, unless time ran out first. */
async function waitFor(ids: string[], where: Where, { any, next, timeout }: Flags): Promise<Awaited[]> {
  const awaited = ids.map((id): Awaited => ({ id, begun: !next, stopped: false }))
  const check = (survey: Survey) => {
    for (const each of awaited) if (!each.stopped) update(each, survey)
    const stopped = awaited.filter((each) => each.stopped)
    return stopped.length >= (any ? 1 : awaited.length) ? stopped : undefined
  }
  return (await followUntil(where, check, timeout === undefined ? undefined : timeout * 1000)) ?? awaited
}

function update(awaited: Awaited, survey: Survey): void {
  const { id, session: last } = awaited
  const stored = survey.stored(id)
  if (!stored) {
    const [unreadable] = survey.catalog.unreadable
    if (!unreadable)
      throw new Refusal(last ? `Session ${id} was deleted.` : `OpenCode has no session ${id}, only its plan.`)
    if (!last) throw new Error(unreadable.message)
    return
  }
  const session = survey.session(stored)
  if (!last && !session.confirmed)
    warn(`No Logbook plugin confirms that it is ${session.state}. Waiting until its turn ends.`)
  awaited.session = session
  // A short turn may begin and end between two looks, or before the first.
  awaited.begun ||= isRunning(session.state) || stored.turn.promptedAt >= performance.timeOrigin
  awaited.stopped = awaited.begun && session.confirmed && session.state !== "working"
}

function exitCodeOf({ session, stopped }: Awaited, { requireDone }: Flags): number {
  if (!session || !stopped) return TIMED_OUT
  const { open = 0, unverified = 0 } = session.plan ?? {}
  if (!requireDone || session.state !== "idle" || open + unverified === 0) return EXIT_CODES[session.state]
  const left = [
    open > 0 && `${count(open, "task")} open`,
    unverified > 0 && `${count(unverified, "done task")} whose check is failing or has never run`,
  ]
  warn(`"${titleOf(session)}" has stopped with ${left.filter(Boolean).join(", and ")}.`)
  return TASKS_OPEN
}

function parseSeconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > MOST_SECONDS)
    throw new InvalidArgumentError(`Give a number of seconds, from 0 to ${MOST_SECONDS}.`)
  return Number(text)
}
