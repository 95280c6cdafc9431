import { afterAll, expect, test } from "bun:test"
import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { appendLines, LineReader } from "../../src/common/lines.ts"
import { retryWhileInUse } from "../../src/common/lock.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

function follow(content) {
  const file = write(join(home.root, crypto.randomUUID()), content)
  let values = []
  const reader = new LineReader(file, { reset: () => (values = []), line: (value) => values.push(value) })
  const read = () => {
    reader.read()
    return [...values]
  }
  return { file, read }
}

test.each([
  ["another process", (file) => appendFileSync(file, '{"n":3}\n')],
  ["this process", (file) => appendLines(file, [{ n: 3 }])],
])("a value that was corrected in place is read again, though %s has appended since", (_, append) => {
  const padding = { text: "x".repeat(200) }
  const { file, read } = follow(`{"n":0.19}\n${JSON.stringify(padding)}\n`)
  expect(read()[0]).toEqual({ n: 0.19 })
  write(file, readFileSync(file, "utf8").replace("0.19", "0.910"))
  append(file)
  expect(read()).toEqual([{ n: 0.91 }, padding, { n: 3 }])
})

test("a file saved as UTF-16 becomes UTF-8 at the next append, and loses nothing", () => {
  const { file, read } = follow(Buffer.from('\ufeff{"a":"é"}\r\n', "utf16le"))
  expect(read()).toEqual([{ a: "é" }])
  appendLines(file, [{ a: "ü" }])
  expect(readFileSync(file, "utf8")).toBe('{"a":"é"}\r\n{"a":"ü"}\n')
  expect(read()).toEqual([{ a: "é" }, { a: "ü" }])
})

test("NULs that a crash left spoil only their own line", () => {
  const { file, read } = follow('\0\0\0\0\n{"a":"é"}\n')
  appendLines(file, [{ a: 2 }])
  expect(read()).toEqual([undefined, { a: "é" }, { a: 2 }])
})

test("a rename over a file in use is tried again on Windows alone", async () => {
  const busyTwice = (tries = []) => [
    () => {
      if (tries.push(1) < 3) throw Object.assign(new Error("in use"), { code: "EPERM" })
    },
    tries,
  ]
  const [rename, tries] = busyTwice()
  await retryWhileInUse(rename, "win32")
  expect(tries).toHaveLength(3)
  await expect(retryWhileInUse(busyTwice()[0], "linux")).rejects.toThrow("in use")
})

test("a correction that is saved in the middle of our append is read", () => {
  const { file, read } = follow('{"n":0.19}\n')
  read()
  const toJSON = () => write(file, '{"n":0.91}\n') && { n: 2 }
  appendLines(file, [{ toJSON }])
  expect(read()).toEqual([{ n: 0.91 }, { n: 2 }])
})
