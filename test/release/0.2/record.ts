// Has a checkout of release 0.2 write the samples, through both real hosts:
//   bun test/release/0.2/record.ts CHECKOUT test/samples/release-0.2
import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { write } from "../../harness/home.ts"
import { startHost } from "../../harness/host.ts"
import { until } from "../../harness/until.ts"
import { HOME, placesOf, withOrder } from "./samples.ts"
import { PRICE, ROLES, tellStory } from "./story.ts"

const [checkout, folder] = process.argv.slice(2).map((path) => resolve(path))
const read = (file) => readFileSync(file, "utf8")

for (const version of [1, 2]) {
  const host = await startHost({ version, plugin: checkout, price: PRICE, snapshots: true })
  const { folders, files } = placesOf(host)
  const neutral = (text) =>
    text
      .replaceAll(host.home.root, HOME)
      .replace(/"started":"[^"]*","scope":"[^"]*"/, '"started":"boot:1","scope":"workstation"')
  const save = (name, text) => write(join(folder, `opencode-${version}`, name), neutral(text))
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: host.project, env: host.home.env, encoding: "utf8" })
  const logbook = (...args) => run(process.execPath, join(checkout, "bin/logbook.js"), ...args)
  const presenceWhen = (id, state) =>
    until(() => read(join(folders.presence, `${id}.json`)).match(`.*"${state}".*\n`)?.[0])
  try {
    const sessions = await tellStory(host, {
      asPerson: async (...args) => void logbook(...args),
      whileWorking: async (id) => void save("working.json", await presenceWhen(id, "working")),
    })
    await presenceWhen(sessions.at(-1).sessionID, "idle")
    for (const [index, { sessionID }] of sessions.entries()) {
      const print = (name, ...args) => save(`printed/${ROLES[index]}.${name}.json`, logbook(...args, "--json"))
      print("summary", "summary", sessionID)
      print("tasks", "tasks", sessionID)
      print("history", "tasks", sessionID, "--history")
    }
    save("printed/research.json", logbook("research", "--json"))
    save("landmarks.json", JSON.stringify(withOrder(host, sessions)))
    for (const [name, file] of Object.entries(files)) save(name, read(file))
    for (const [kind, place] of Object.entries(folders)) {
      const names = readdirSync(place).filter((name) => /\.jsonl?$/.test(name))
      for (const name of names) save(join(kind, name), read(join(place, name)))
    }
    if (version === 2) save("snapshots.fast-export", run("git", "fast-export", "--glob=refs/logbook/*"))
  } finally {
    await host.stop()
  }
}
