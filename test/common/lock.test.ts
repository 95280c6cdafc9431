import { afterAll, expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import { realPath } from "../../src/common/files.ts"
import { lockFile, lockOf } from "../../src/common/lock.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

const REPLACER = `
  const fs = require("node:fs"), file = process.argv[1]
  for (let n = 0; ; n++) fs.writeFileSync(file + ".new", "x".repeat(n % 100)), fs.renameSync(file + ".new", file)`

test("a file that another process keeps replacing is found and locked, also through a link", async () => {
  const file = write(join(home.root, "plans/plan.md"), "")
  const link = join(home.root, "link.md")
  symlinkSync("plans/plan.md", link)
  const replacer = Bun.spawn([process.execPath, "-e", REPLACER, file])
  try {
    const found = new Set()
    for (let changes = 0, size = 0; changes < 300 && replacer.exitCode === null; ) {
      for (const path of [file, link]) {
        using _lock = await lockFile(path)
        found.add(`${realPath(path)} ${existsSync(lockOf(file))}`)
      }
      const before = size
      size = statSync(file).size
      if (size !== before) changes++
      await new Promise(setImmediate)
    }
    expect([[...found], replacer.exitCode]).toEqual([[`${file} true`], null])
  } finally {
    replacer.kill()
    await replacer.exited
  }
})

test("a writer that was given up for dead while its draft is fresh is waited for, and overwrites nothing", async () => {
  const file = write(join(home.root, "slow.json"), "first")
  const slow = await lockFile(file)
  const [claim] = readdirSync(lockOf(file))
  slow.reserve("late")
  utimesSync(join(lockOf(file), claim), 1, 1)
  const next = lockFile(file)
  const isWaiting = await Promise.race([next.then(() => false), new Promise((resolve) => setImmediate(resolve, true))])
  await expect(slow.replace("late")).rejects.toThrow("its lock was removed meanwhile")
  slow[Symbol.dispose]()
  ;(await next)[Symbol.dispose]()
  expect([isWaiting, readFileSync(file, "utf8"), existsSync(lockOf(file))]).toEqual([true, "first", false])
})

test("the claim that a killed 0.2 has left, a folder with a draft in it, is cleared away", async () => {
  const file = join(home.root, "left.json")
  utimesSync(dirname(write(join(lockOf(file), "1-a@elsewhere", "draft"), "half")), 1, 1)
  {
    using lock = await lockFile(file)
    await lock.replace("whole")
  }
  expect([readFileSync(file, "utf8"), existsSync(lockOf(file))]).toEqual(["whole", false])
})

test("a link that leads nowhere, or in a circle, stands for itself", () => {
  const [dangling, circle] = ["dangling", "circle"].map((name) => join(home.root, name))
  symlinkSync("missing", dangling)
  symlinkSync("circle", circle)
  expect([dangling, circle].map(realPath)).toEqual([dangling, circle])
})
