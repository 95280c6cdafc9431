import { afterAll, expect, jest, test } from "bun:test"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { presenceFolder } from "../../src/sessions/presence/files.ts"
import { follow } from "../../src/sessions/watch/follow.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(() => {
  jest.useRealTimers()
  home.remove()
})

test("a stopped watcher leaves no timer, also when one look came while another was due", async () => {
  mkdirSync(presenceFolder(home.env), { recursive: true })
  jest.useFakeTimers()
  let looks = 0
  const stop = follow({ env: home.env, cwd: home.root }, () => {
    looks++
    return []
  })
  jest.advanceTimersByTime(110)
  const timers = jest.getTimerCount()
  write(join(presenceFolder(home.env), "ses_a.json"), "")
  while (jest.getTimerCount() <= timers) await setImmediate()
  jest.advanceTimersByTime(10)
  expect(looks).toBe(2)
  stop()
  expect(jest.getTimerCount()).toBe(0)
})
