// What a plan adds to the bill of the 20-task run in real OpenCode 2, as a multiple of the run without a plan tool.
//
// The model is scripted and the prices are modelled on a caching provider's, at 4 bytes a token: whole messages that a
// request shares with the start of the one before cost 0.1, the rest of it 1.25, and the model's tool calls 5.
//
// With a check on every task, the peer has no plugin and no plan, and runs each check once through the shell. Both send
// it with the next tool call, which is the peer's best case: only the last check costs it a round.
import { piecesOf, sharedPieces } from "../test/harness/cache.ts"
import { costOfExperiments } from "./experiments.ts"
import { CHANGES, CHECKED, NATIVE, playTwenty, startWithFiles } from "./twenty-tasks.ts"

const PRICES = { cached: 0.1, fresh: 1.25, output: 5 }
const IN_SYSTEM_PROMPT = { options: { tasks: false, research: false, injectAs: "system" } }

const tokens = (texts) => Buffer.byteLength(texts.join("")) / 4

export function price(rounds) {
  let total = 0
  let earlier = []
  for (const round of rounds) {
    const pieces = piecesOf(round)
    const shared = sharedPieces(earlier, pieces)
    const calls = (round.reply.calls ?? []).map(({ name, input }) => name + JSON.stringify(input))
    total += PRICES.cached * tokens(pieces.slice(0, shared))
    total += PRICES.fresh * tokens(pieces.slice(shared)) + PRICES.output * tokens(calls)
    earlier = pieces
  }
  return total
}

export async function priceOf(settings, change, timing) {
  const host = await startWithFiles(settings)
  try {
    const id = await playTwenty(host, change, timing)
    if (change === CHECKED.done && host.plan(id).some(({ status }) => status !== "done")) {
      throw new Error("A check did not pass.")
    }
    if (settings === IN_SYSTEM_PROMPT) host.mayBreakCache(id)
    return price(host.model.rounds(id))
  } finally {
    await host.stop()
  }
}

export async function costOfChecks() {
  const peer = await priceOf({ plugin: false }, CHECKED.shell, { along: true })
  const checked = await priceOf({}, CHECKED.done, { along: true })
  const name = "Logbook, done with checks, against those commands in the shell"
  return { name, value: checked / peer, unit: "×", atMost: 1.065 }
}

export default async function cost() {
  const unplanned = await priceOf({ plugin: false })
  const ways = [
    ["OpenCode's own list", NATIVE, CHANGES.todowrite],
    ["List in the system prompt", IN_SYSTEM_PROMPT, CHANGES.todowrite],
    ["Logbook, full lists", {}, CHANGES.list],
    ["Logbook, update", {}, CHANGES.update, [1.3, 1.1]],
    ["Logbook, done", {}, CHANGES.done, [1.3, 1.065]],
  ]
  const figures = []
  for (const [way, settings, change, targets = []] of ways) {
    for (const [index, timing] of ["in a round of its own", "with the next tool call"].entries()) {
      const value = (await priceOf(settings, change, { along: index === 1 })) / unplanned
      figures.push({ name: `${way}, ${timing}`, value, unit: "×", atMost: targets[index] })
    }
  }
  return [...figures, await costOfChecks(), ...(await costOfExperiments(price))]
}
