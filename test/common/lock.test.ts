import { afterAll, expect, test } from "bun:test"
import { existsSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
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

test("a link that leads nowhere, or in a circle, stands for itself", () => {
  const [dangling, circle] = ["dangling", "circle"].map((name) => join(home.root, name))
  symlinkSync("missing", dangling)
  symlinkSync("circle", circle)
  expect([dangling, circle].map(realPath)).toEqual([dangling, circle])
})
