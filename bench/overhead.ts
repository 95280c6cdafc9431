// The time that the installed package adds to real OpenCode 2, against OpenCode with its own todo list. The scripted
// model takes no time to think. The two are timed in pairs, and the median ratio counts.
//
// The run is the 20-task one, with each change in a round of its own. A machine's speed drifts by more than the
// difference sought, so the two hosts take turns round by round. What a host does while it waits for its turn is then
// not counted, so the run is also timed whole, which counts everything and is noisier.
//
// A start lasts from the launch of the server to the end of a first turn, since the host loads plugins only when they
// are needed; the TUI's, until it shows a reply.
import { join } from "node:path"
import { logbook } from "../test/harness/cli.ts"
import { scratchHome } from "../test/harness/home.ts"
import { inTurns, median, relay, timed } from "./measure.ts"
import { CHANGES, NATIVE, playTwenty, startWithFiles } from "./twenty-tasks.ts"

const LAUNCHES = 11
const RUNS = { roundByRound: 3, whole: 4 }
const STARTS = 101

/** Each pair of times comes from one stretch of time. One process may be luckier than another, so there are several. */
async function runs(hosts, timePairs) {
  const changes = [CHANGES.todowrite, CHANGES.update]
  const plays = changes.map((change, side) => (before) => playTwenty(hosts[side], change, { before }))
  const pairs = []
  for (let launch = 0; launch < LAUNCHES; launch++) {
    for (const host of hosts) {
      await host.launch()
      await host.run(await host.create()) // The start is measured apart.
    }
    pairs.push(...(await timePairs(plays)))
    for (const host of hosts) await host.kill()
  }
  return pairs
}

async function roundByRound(plays) {
  const pairs = []
  for (let run = 0; run < RUNS.roundByRound; run++) pairs.push(await Promise.all(plays.map(relay())))
  return pairs
}

function whole(plays) {
  const cases = plays.map((play) => () => timed(play))
  return inTurns(RUNS.whole, cases)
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

function figures(what, pairs, atMost) {
  const added = pairs.map(([native, ours]) => (ours / native - 1) * 100)
  return [
    { name: `${what}, with OpenCode's own list`, value: median(pairs.map(([native]) => native)), unit: "ms" },
    { name: `${what}, added by Logbook`, value: median(added), unit: "%", atMost },
  ]
}

export default async function overhead() {
  const home = scratchHome()
  const { code, stderr } = await logbook(["install"], { env: home.env })
  if (code !== 0) throw new Error(stderr)
  const plugin = join(home.env.XDG_DATA_HOME, "opencode-logbook/plugin")
  const hosts = [await startWithFiles(NATIVE), await startWithFiles({ plugin })]
  const starts = (start) =>
    inTurns(
      STARTS,
      hosts.map((host) => () => start(host)),
    )
  try {
    const tui = await starts(startTUI)
    for (const host of hosts) await host.kill()
    return [
      ...figures("The TUI's start", tui, 10),
      ...figures("The server's start", await starts(startServer), 10),
      ...figures("The 20-task run, round by round", await runs(hosts, roundByRound), 5),
      ...figures("The 20-task run, whole", await runs(hosts, whole)),
    ]
  } finally {
    await Promise.all(hosts.map((host) => host.stop()))
    home.remove()
  }
}
