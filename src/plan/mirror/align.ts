// Tells equal lines apart, such as a "Run the tests" after each step: by the lines around them, and then by their boxes.
import type { Task } from "../model/task.ts"

/** Past this, comparing each line with each would stall the host. */
const MOST_COMPARISONS = 4_000_000

export interface Line {
  words: string
  task: Task
}

/** The most pairs of equal words that keep the order of both lists. Of several ways, the one whose details agree best. */
export function align(allOurs: readonly Line[], allTheirs: readonly Line[]): [Task, Task][] {
  const [ours, theirs] = [alsoIn(allOurs, allTheirs), alsoIn(allTheirs, allOurs)]
  const isInStep = ours.length === theirs.length && ours.every(({ words }, index) => words === theirs[index]?.words)
  if (isInStep) return ours.map(({ task }, index) => [task, theirs[index]?.task ?? task])
  if (ours.length * theirs.length > MOST_COMPARISONS) return []

  const pairWorth = 4 * ours.length
  const worth = (our?: Line, their?: Line) =>
    our && our.words === their?.words ? pairWorth + agreement(our.task, their.task) : 0
  // For each two places, what the best pairs from there on are worth.
  const width = theirs.length + 1
  const table = new Uint32Array((ours.length + 1) * width)
  const best = (row: number, column: number) => table[row * width + column] ?? 0
  for (let row = ours.length - 1; row >= 0; row--) {
    for (let column = theirs.length - 1; column >= 0; column--) {
      const paired = worth(ours[row], theirs[column]) + best(row + 1, column + 1)
      table[row * width + column] = Math.max(paired, best(row + 1, column), best(row, column + 1))
    }
  }

  const pairs: [Task, Task][] = []
  for (let row = 0, column = 0; best(row, column) > 0; ) {
    const [our, their] = [ours[row], theirs[column]]
    const own = worth(our, their)
    if (our && their && own > 0 && best(row, column) === own + best(row + 1, column + 1)) {
      pairs.push([our.task, their.task])
      row++
      column++
    } else if (best(row, column) === best(row + 1, column)) row++
    else column++
  }
  return pairs
}

function alsoIn(lines: readonly Line[], others: readonly Line[]): Line[] {
  const known = new Set(others.map(({ words }) => words))
  return lines.filter(({ words }) => known.has(words))
}

/** From 0 to 3. */
function agreement(task: Task, other: Task): number {
  const sameBox = (task.status === "done") === (other.status === "done")
  return Number(sameBox) + Number(task.note === other.note) + Number(task.check === other.check)
}
