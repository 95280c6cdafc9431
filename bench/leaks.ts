// What 1,000 sessions leave behind in one real OpenCode 2 service. Each makes a plan, logs a finding and is deleted.
// A second plugin counts the process's live heap, timers and file watchers, after 100 such sessions and after 1,000
// more. Ours is what has grown beyond the same count in a service with OpenCode's own todo list. Linux only.
//
// The findings are the project's notebook, which outlives its sessions on purpose. They are deleted before each count.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { namesIn } from "../src/common/files.ts"
import { journalFolder } from "../src/research/journal/paths.ts"
import { ROOT } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { CHANGES, NATIVE } from "./twenty-tasks.ts"

const WARM_UP = 100
const SESSIONS = 1000
const AT_ONCE = 4
const SETTLING_MS = 5000

async function growth(plugins, config, calls) {
  const host = await startHost({ plugin: false })
  const socket = join(host.home.root, "probe.sock")
  await host.kill()
  const probe = { package: join(import.meta.dir, "probe"), options: { socket } }
  host.configure({ config: { ...config, snapshot: false, plugins: [...plugins, probe] } })
  await host.launch()

  async function comeAndGo(replies) {
    const id = await host.create({ title: "Passing" })
    await host.run(id, replies)
    await host.remove(id)
  }

  async function censusAfter(sessions) {
    for (let done = 0; done < sessions; done += AT_ONCE) {
      await Promise.all(Array.from({ length: AT_ONCE }, () => comeAndGo([calls])))
      host.model.requests.length = 0
    }
    await Bun.sleep(SETTLING_MS)
    const folder = journalFolder(host.project)
    for (const name of namesIn(folder)) if (name.endsWith(".jsonl")) rmSync(join(folder, name))
    await comeAndGo([]) // Its first round looks at the notebook, and finds it gone.
    await Bun.sleep(SETTLING_MS)
    return (await fetch("http://localhost/", { unix: socket })).json()
  }

  try {
    const [before, after] = [await censusAfter(WARM_UP), await censusAfter(SESSIONS)]
    return (what) => after[what] - before[what]
  } finally {
    await host.stop()
  }
}

export default async function leaks() {
  if (process.platform !== "linux") return []
  const native = await growth([], NATIVE.config, [CHANGES.todowrite(0)])
  // The probe is a plugin too, and would else make Logbook observe.
  const ours = await growth([{ package: ROOT, options: { runCommands: true } }], {}, [
    CHANGES.list(0),
    call("research_log", { type: "insight", text: "It passed." }),
  ])
  const beyond = (what) => ours(what) - native(what)
  return [
    { name: "Heap growth with OpenCode's own list", value: native("bytes") / 1e6, unit: "MB" },
    { name: "Heap growth beyond that, with Logbook", value: beyond("bytes") / 1e6, unit: "MB", atMost: 1 },
    { name: "Timers left by Logbook", value: beyond("timers"), unit: "", atMost: 0 },
    { name: "Watchers left by Logbook", value: beyond("watchers"), unit: "", atMost: 0 },
  ]
}
