// How soon a change of the plan shows in OpenCode 2's real TUI, against a reply's text. Both are timed from the moment
// that the scripted model answers; they take turns, and the medians count. Then the CPU time of an idle server and TUI,
// and how soon the panel answers a key, in a small plan and in the largest.
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { gate } from "../test/harness/model.ts"
import { KEYS } from "../test/harness/terminal.ts"
import { until } from "../test/harness/until.ts"
import { PLAN, planned, task, update } from "../test/host/helpers.ts"
import { idleCPU, inTurns, median, timed } from "./measure.ts"

const RUNS = 21
const QUIET_SECONDS = 20

const PLAN_SIZES = [20, 2000]

async function timeToShow(tui, wanted, cause) {
  const shown = Promise.withResolvers()
  const watching = tui.screen.onWriteParsed(() => tui.text().includes(wanted) && shown.resolve())
  const ms = await timed(() => {
    cause()
    return shown.promise
  })
  watching.dispose()
  return ms
}

async function delays(host, id, tui) {
  let marks = 0
  async function delayOf(replyWith) {
    const mark = `Mark ${++marks}.`
    const [held, end] = [gate(replyWith(mark)), gate()]
    const turn = host.run(id, [held.reply, end.reply], `Prompt ${marks}.`)
    await Promise.all([held.reached, tui.shows(`Prompt ${marks}.`)])
    const ms = await timeToShow(tui, mark, held.release)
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

/** Each task has a note of 1,900 characters, and depends on the 20 before it. */
function heavyPlan(size) {
  const ids = Array.from({ length: size }, (_, index) => `T${index + 1}`)
  const note = "A long note on what was found. ".repeat(62).slice(0, 1900)
  return ids.map((id, index) =>
    task(id, `Step ${id}`, "pending", {
      note,
      ...(index && { depends_on: ids.slice(Math.max(0, index - 20), index) }),
    }),
  )
}

/** Opens the panel on a plan of this size. Returns a step that presses Down and Space, and Space and Up to go back. */
async function keyPresser(host, size) {
  const id = await planned(host)
  write(host.home.planFile(id), heavyPlan(size))
  const tui = host.tui(id)
  await tui.click("T1 Step T1")
  await tui.shows("❯ [ ] T1 ")
  async function press(key, wanted) {
    await Bun.sleep(400) // As between a person's keys.
    return timeToShow(tui, wanted, () => tui.type(key))
  }
  const saved = (status) => until(() => host.plan(id)[1].status === status)
  return async () => {
    const down = await press(KEYS.down, "❯ [ ] T2 ")
    const space = await press(" ", "❯ [x] T2 ")
    await saved("done")
    await press(" ", "❯ [ ] T2 ")
    await saved("pending")
    await press(KEYS.up, "❯ [ ] T1 ")
    return { Down: down, Space: space }
  }
}

async function keys() {
  const host = await startHost()
  try {
    const pairs = await inTurns(RUNS, await Promise.all(PLAN_SIZES.map((size) => keyPresser(host, size))))
    return ["Down", "Space"].flatMap((key) => {
      const times = PLAN_SIZES.map((_, side) => median(pairs.map((pair) => pair[side][key])))
      return [
        ...PLAN_SIZES.map((size, side) => ({
          name: `${key} in the panel, ${size} tasks`,
          value: times[side],
          unit: "ms",
        })),
        {
          name: `${key}, ${PLAN_SIZES[1]} tasks against ${PLAN_SIZES[0]}`,
          value: times[1] / times[0],
          unit: "×",
          atMost: 3,
        },
      ]
    })
  } finally {
    await host.stop()
  }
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
  return [...timings, ...resting.flat(), ...(await keys())]
}
