// Waits for the host's death, and loads nothing before. src/app/notify/crash-watch.ts starts it.
import { createInterface } from "node:readline"

let watched
for await (const line of createInterface({ input: process.stdin })) watched = line

if (watched) {
  delete process.env.BUN_BE_BUN // Or an `opencode` in the person's notify command would be Bun too.
  const { load } = await import("./load.js")
  const { alertOfCrash } = await load("src/app/notify/crash.ts")
  await alertOfCrash(JSON.parse(watched))
}
