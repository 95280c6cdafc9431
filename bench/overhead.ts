// The time that the installed package adds to real OpenCode 2, against OpenCode with its own todo list. The scripted
// model answers at once, so no model's thinking hides our share.
//
// The run is the 20-task one, with each change in a round of its own. A machine's speed drifts by more than the
// difference sought, so the two hosts take turns round by round. A start lasts from the launch of the server to the end
// of a first turn, since the host loads plugins only when they are needed; the TUI's, until it shows a reply.
import { scratchHome } from "../test/harness/home.ts"
import { pack, startRegistry } from "../test/harness/registry.ts"
import { inTurns, median, relay, timed } from "./measure.ts"
import { CHANGES, NATIVE, playTwenty, startWithFiles } from "./twenty-tasks.ts"

const RUNS = 7
const STARTS = 21

async function runs(hosts) {
  const times = []
  for (let run = 0; run <= RUNS; run++) {
    const timedInTurns = relay()
    const play = (change, side) => timedInTurns((before) => playTwenty(hosts[side], change, { before }))
    times.push(await Promise.all([CHANGES.todowrite, CHANGES.update].map(play)))
  }
  // The first run warms both up.
  return [0, 1].map((side) => median(times.slice(1).map((pair) => pair[side])))
}

async function startServer(host) {
  const ms = await timed(async () => {
    await host.launch()
    await host.run(await host.create({ title: "Start" }))
  })
  await host.kill()
  return ms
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

const figures = (what, [native, ours], atMost) => [
  { name: `${what} with OpenCode's own list`, value: native, unit: "ms" },
  { name: `${what} with Logbook`, value: ours, unit: "ms" },
  { name: `${what}, added by Logbook`, value: (ours / native - 1) * 100, unit: "%", atMost },
]

export default async function overhead() {
  const [registry, home] = [startRegistry(), scratchHome()]
  const hosts = [await startWithFiles(NATIVE), await startWithFiles({ plugin: pack(home), env: registry.env })]
  const starts = (start) =>
    inTurns(
      STARTS,
      hosts.map((host) => () => start(host)),
    )
  try {
    const run = await runs(hosts)
    const tui = await starts(startTUI)
    for (const host of hosts) await host.kill()
    const server = await starts(startServer)
    return [
      ...figures("The 20-task run", run, 5),
      ...figures("The server's start", server, 10),
      ...figures("The TUI's start", tui, 10),
    ]
  } finally {
    await Promise.all(hosts.map((host) => host.stop()))
    registry.stop()
    home.remove()
  }
}
