// What has gone wrong lately, where nobody was there to see it?
import { readWarnings, warningLog } from "../../app/warnings.ts"
import { fileError } from "../../common/errors.ts"
import { count, duration } from "../../common/words.ts"
import { DAY_MS } from "../../sessions/session.ts"
import { type Finding, findingsOf } from "./finding.ts"

const DAYS = 3
const MOST_SHOWN = 5

/** The latest few, each once. */
export function checkWarnings(): Finding[] {
  const { warning } = findingsOf("log")
  try {
    const all = readWarnings(Date.now() - DAYS * DAY_MS).reverse()
    const shown = all.filter(({ message }, index) => all.findIndex((each) => each.message === message) === index)
    const advice = `${warningLog()} has ${count(all.length, "warning")} of the last ${DAYS} days. You may delete it.`
    return shown
      .slice(0, MOST_SHOWN)
      .map(({ at, message }, index, { length }) =>
        warning(`${duration(Date.now() - at)} ago: ${message}`, index === length - 1 ? advice : undefined),
      )
  } catch (error) {
    return [warning(fileError(`read ${warningLog()}`, error).message)]
  }
}
