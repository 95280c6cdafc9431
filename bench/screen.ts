// How soon a change of the plan shows in OpenCode 2's real TUI, against a reply's text. Both are timed from the moment
// that the scripted model answers; they take turns, and the medians count. Then the CPU time of an idle server and TUI.
import { startHost } from "../test/harness/host.ts"
import { gate } from "../test/harness/model.ts"
import { PLAN, planned, update } from "../test/host/helpers.ts"
import { idleCPU, inTurns, median, timed } from "./measure.ts"

const RUNS = 21
const QUIET_SECONDS = 20

async function delays(host, id, tui) {
  let marks = 0
  async function delayOf(replyWith) {
    const mark = `Mark ${++marks}.`
    const [held, end] = [gate(replyWith(mark)), gate()]
    const turn = host.run(id, [held.reply, end.reply], `Prompt ${marks}.`)
    await Promise.all([held.reached, tui.shows(`Prompt ${marks}.`)])
    const shown = Promise.withResolvers()
    const watching = tui.screen.onWriteParsed(() => tui.text().includes(mark) && shown.resolve())
    const ms = await timed(() => {
      held.release()
      return shown.promise
    })
    watching.dispose()
    end.release()
    await turn
    return ms
  }
  const pairs = await inTurns(RUNS, [
    () => delayOf((mark) => mark),
    () => delayOf((summary) => update("T2", "pending", { summary })),
  ])
  const [reply, change] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])))
  return [
    { name: "A reply reaches the screen", value: reply, unit: "ms" },
    { name: "A change of the plan reaches the screen", value: change, unit: "ms" },
    { name: "A change against a reply", value: change / reply, unit: "×", atMost: 2 },
  ]
}

async function idle(name, host, tui) {
  if (process.platform !== "linux") return []
  await Bun.sleep(15_000) // The host tidies up after a turn.
  return [{ name, value: await idleCPU([host.pid(), tui.pid], QUIET_SECONDS), unit: "%" }]
}

async function withTUI(settings, shown, measure) {
  const host = await startHost(settings)
  try {
    const id = await planned(host, PLAN)
    const tui = host.tui(id)
    await tui.shows(shown)
    return await measure(host, id, tui)
  } finally {
    await host.stop()
  }
}

export default async function screen() {
  const timings = await withTUI({}, "▼ Tasks", delays)
  // Side by side, since a machine's speed drifts.
  const resting = await Promise.all([
    withTUI({}, "▼ Tasks", (host, _, tui) => idle("Idle CPU with Logbook", host, tui)),
    withTUI({ plugin: false }, "Done.", (host, _, tui) => idle("Idle CPU without it", host, tui)),
  ])
  return [...timings, ...resting.flat()]
}
