import { afterEach, beforeEach, expect, test } from "bun:test"
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { watchFolder } from "../../src/common/watch.ts"
import { scratchHome, write } from "../harness/home.ts"
import { until } from "../harness/until.ts"

let home, folder, names, close

beforeEach(() => {
  home = scratchHome()
  folder = join(home.root, "a/b/watched")
  names = []
})
afterEach(() => {
  close()
  home.remove()
})

function watch() {
  close = watchFolder(folder, (name) => names.push(name))
}

/** Writes a file until it is reported by name, which shows that the folder as it is now is watched. */
const seen = (name, among = names) => until(() => among.includes(name) || !write(join(folder, name), "x"), name, 20_000)

test("a folder that does not exist yet is not created, and is watched once it comes", async () => {
  watch()
  expect(existsSync(join(home.root, "a"))).toBe(false)
  write(join(folder, "first"), "x")
  await until(() => names.includes(undefined))
  await seen("second")
})

const upheavals = {
  "is deleted": () => rmSync(folder, { recursive: true }),
  "is moved away": () => renameSync(folder, `${folder}.old`),
  "loses the folder above": () => rmSync(dirname(folder), { recursive: true }),
  "loses all folders above": () => rmSync(join(home.root, "a"), { recursive: true }),
  "is moved away with the folder above": () => renameSync(dirname(folder), join(home.root, "old")),
}
for (const [name, upheaval] of Object.entries(upheavals)) {
  test(`a folder that ${name} is watched again, whether it returns later or at once`, async () => {
    mkdirSync(folder, { recursive: true })
    watch()
    await seen("before")
    upheaval()
    await until(() => names.includes(undefined), "the loss", 20_000)
    await seen("later")
    for (const old of [`${folder}.old`, join(home.root, "old")]) rmSync(old, { recursive: true, force: true })
    upheaval()
    mkdirSync(folder, { recursive: true })
    await seen("at once")
    expect(names).toContain("at once")
  })
}

test("a closed watcher is silent, and another on the same folder goes on", async () => {
  mkdirSync(folder, { recursive: true })
  const others = []
  const closeOther = watchFolder(folder, (name) => others.push(name))
  watch()
  close()
  await seen("after", others)
  closeOther()
  expect(names).toEqual([])
})

test("a file that is emptied and then written is last seen whole", async () => {
  const file = write(join(folder, "saved"), "")
  let content
  let finish
  // The second write comes on the heels of the first one's event, which is when Bun drops an event.
  close = watchFolder(folder, () => {
    content = readFileSync(file, "utf8")
    finish?.()
    finish = undefined
  })
  for (let save = 0; save < 20; save++) {
    finish = () => appendFileSync(file, `save ${save}`)
    writeFileSync(file, "")
    await until(() => content === `save ${save}`, `save ${save}`, 20_000)
  }
  expect(content).toBe("save 19")
})
