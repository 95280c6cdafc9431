import { type Command, InvalidArgumentError } from "commander"
import { Refusal } from "../../common/errors.ts"
import type { Where } from "../../sessions/database/places.ts"
import type { Session, State } from "../../sessions/session.ts"
import { follow, LONGEST_TIMER_MS } from "../../sessions/watch/watch.ts"
import { examples, type ProjectFlags, projectOption, SESSION } from "../options.ts"
import { print, printJSON, warn } from "../output.ts"
import { stateWord } from "../render/session-table.ts"
import { resolveSessionID } from "../session-arg.ts"

const TIMED_OUT = 124
const VERDICTS: Record<State, number> = { idle: 0, error: 1, interrupted: 2, waiting: 3, working: TIMED_OUT }

export function addWait(program: Command): void {
  program
    .command("wait")
    .description("wait until a session stops working")
    .argument("<session>", SESSION)
    .option("--timeout <seconds>", "give up after this long", parseSeconds)
    .addOption(projectOption())
    .option("--json", "print the session instead of its state")
    .addHelpText("after", "\nExit code: 0 idle, 1 error, 2 interrupted, 3 waiting for you, 124 timed out.")
    .addHelpText("after", examples("logbook wait uF3lvS && npm test", "logbook wait uF3lvS --timeout 600"))
    .action(async (part: string, { project, timeout, json }: ProjectFlags & { timeout?: number }) => {
      const where = { projects: project }
      const session = await settled(await resolveSessionID(part, where), where, timeout)
      if (json) printJSON(session)
      else print(stateWord(session))
      process.exitCode = session.confirmed ? VERDICTS[session.state] : TIMED_OUT
      if (process.exitCode === TIMED_OUT) warn(`Timed out after ${timeout} s.`)
    })
}

/** The session once it is known to have stopped, or as it is when time is up. */
async function settled(id: string, where: Where, seconds?: number): Promise<Session> {
  let last: Session | undefined
  let stop = () => {}
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise<Session>((resolve, reject) => {
      stop = follow(where, (survey) => {
        const session = survey.describe(id)
        const [unreadable] = survey.catalog.unreadable
        if (session) {
          if (!last && !session.confirmed)
            warn(`No Logbook plugin confirms that it is ${session.state}. Waiting until its turn ends.`)
          last = session
          if (session.confirmed && session.state !== "working") resolve(session)
        } else if (!unreadable)
          reject(new Refusal(last ? `Session ${id} was deleted.` : `OpenCode has no session ${id}, only its plan.`))
        else if (!last) reject(new Error(unreadable.message))
        return []
      })
      if (seconds !== undefined) timer = setTimeout(() => last && resolve(last), seconds * 1000)
    })
  } finally {
    clearTimeout(timer)
    stop()
  }
}

function parseSeconds(text: string): number {
  const most = Math.floor(LONGEST_TIMER_MS / 1000)
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > most)
    throw new InvalidArgumentError(`Give a number of seconds, from 0 to ${most}.`)
  return Number(text)
}
