// Has a checkout of a release write the samples, through both real hosts:
//   bun test/release/record.ts CHECKOUT test/samples/release-VERSION
import { existsSync, readFileSync } from "node:fs"
import { hostname } from "node:os"
import { join, resolve } from "node:path"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { until } from "../harness/until.ts"
import { storedFiles } from "./samples.ts"
import { landmarksOf, tellStory } from "./story.ts"

const [checkout, folder] = process.argv.slice(2).map((path) => resolve(path))
const read = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "")

for (const version of [1, 2]) {
  const host = await startHost({ version, plugin: checkout, snapshots: false })
  const save = (name, text) => write(join(folder, `opencode-${version}`, name), text)
  const print = (...args) =>
    Bun.spawnSync([process.execPath, join(checkout, "bin/logbook.js"), ...args], {
      cwd: host.project,
      env: host.home.env,
    }).stdout
  try {
    const id = await tellStory(host, async (sessionID) => {
      const presence = await until(() => read(storedFiles(host, sessionID)["presence.json"]).match(/.*"working".*\n/))
      save("presence.json", presence[0].replace(`"scope":"${hostname()}`, '"scope":"workstation'))
    })
    const { "presence.json": _, ...files } = storedFiles(host, id)
    await until(() => read(files["history.jsonl"]).includes('"by":"undo"'))
    for (const [name, file] of Object.entries(files)) save(name, read(file))
    save("landmarks.json", await landmarksOf(host, id))
    save("printed/research.json", print("research", "--json"))
    save("printed/research.csv", print("research", "--csv"))
    save("printed/history.json", print("tasks", id, "--history", "--json"))
    save("printed/checklist.md", print("tasks", id, "--markdown"))
  } finally {
    await host.stop()
  }
}
