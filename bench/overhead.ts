// The time that Logbook adds to real OpenCode 2, against OpenCode with its own todo list. The two take turns, and the
// medians count. The scripted model answers at once, so no model's thinking hides our share.
//
// The run is the 20-task one, with each change in a round of its own. A start lasts from the launch of the server to
// the end of a first turn, since the host loads plugins only when they are needed; the TUI's, until it shows a reply.

import { inTurns, timed } from "./measure.ts"
import { CHANGES, NATIVE, playTwenty, startWithFiles } from "./twenty-tasks.ts"

const RUNS = 9
const STARTS = 15

async function start(host) {
  await host.kill()
  return timed(async () => {
    await host.launch()
    await host.run(await host.create({ title: "Start" }))
  })
}

async function startTUI(host) {
  const id = await host.create({ title: "Start" })
  await host.run(id, ["The first reply"])
  let tui
  const ms = await timed(() => {
    tui = host.tui(id)
    return tui.shows("The first reply")
  })
  await tui.close()
  return ms
}

export default async function overhead() {
  const hosts = [await startWithFiles(NATIVE), await startWithFiles({})]
  const run = (host) => timed(() => playTwenty(host, host === hosts[0] ? CHANGES.todowrite : CHANGES.update))

  async function compare(what, runs, measure, atMost) {
    const cases = hosts.map((host) => () => measure(host))
    await inTurns(1, cases) // Fills the caches of both.
    const [native, ours] = await inTurns(runs, cases)
    return [
      { name: `${what} with OpenCode's own list`, value: native, unit: "ms" },
      { name: `${what} with Logbook`, value: ours, unit: "ms" },
      { name: `${what}, added by Logbook`, value: (ours / native - 1) * 100, unit: "%", atMost },
    ]
  }

  try {
    return [
      ...(await compare("The 20-task run", RUNS, run, 5)),
      ...(await compare("The server's start", STARTS, start, 10)),
      ...(await compare("The TUI's start", STARTS, startTUI, 10)),
    ]
  } finally {
    await Promise.all(hosts.map((host) => host.stop()))
  }
}
