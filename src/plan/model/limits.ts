// How large a plan may grow, and the refusals past that.
import { Refusal } from "../../common/errors.ts"
import { count } from "../../common/words.ts"

export const LIMITS = { tasks: 2000, levels: 32, characters: 2000 }

export function tooMany(): Refusal {
  return new Refusal(`A plan holds at most ${count(LIMITS.tasks, "task")}. Merge small tasks or remove finished ones.`)
}

export function tooDeep(): Refusal {
  return new Refusal(`Tasks nest at most ${LIMITS.levels} levels deep. Move some of them up.`)
}

export function tooLong(what: string): Refusal {
  return new Refusal(`${what} is over ${count(LIMITS.characters, "character")}. Shorten it.`)
}

/** Counts characters, of which some take two places in a string. */
export function isTooLong(text: string): boolean {
  const most = LIMITS.characters
  return text.length > most && (text.length > 2 * most || [...text].length > most)
}
