import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { decodeText } from "../../src/common/encoding.ts"
import { fileError } from "../../src/common/errors.ts"
import { fingerprint, homeFolder, readText, stateFolder } from "../../src/common/files.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

const utf16 = (text) => Buffer.from(text, "utf16le")

test("text reads the same in UTF-8, and in UTF-16 with a byte order mark", () => {
  const text = "- “x” café 漢😀 \ufffd \0"
  const marked = `\ufeff${text}`
  const saved = [Buffer.from(text), Buffer.from(marked), utf16(marked), utf16(marked).swap16()]
  expect(saved.map((bytes) => decodeText(bytes))).toEqual(saved.map(() => text))
})

test.each([
  ["Windows-1252", Buffer.from("a\r\nb\r\ncaf\xe9\r\nna\xefve", "latin1"), 3],
  ["GBK", Buffer.from("a\n\xb2\xe2\xca\xd4\n", "latin1"), 2],
  [
    "UTF-8 with one invalid byte",
    Buffer.concat([Buffer.from("é\r\ufffd\n\n漢"), Buffer.of(0xff), Buffer.from("\nb")]),
    4,
  ],
  ["UTF-8 that ends within a character", Buffer.from("a\n漢").subarray(0, -1), 2],
  ["UTF-16 without a mark", utf16("a\nb"), 1],
  ["UTF-16 with half an emoji", utf16("\ufeffa\nb\ud83d\nc"), 2],
  ["UTF-16 that ends within a character", utf16("\ufeffa\nb").subarray(0, -1), 2],
])("%s is refused, with its line", (_, bytes, line) => {
  expect(() => decodeText(bytes, "a.md")).toThrow(`Line ${line} of a.md is not UTF-8 text. Save the file as UTF-8.`)
})

test("a file is read up to its limit and not past it", () => {
  const read = (bytes) => readText(write(join(home.root, "text"), "a".repeat(bytes)), 1)?.length
  expect([0, 2 ** 20, 2 ** 20 + 1].map(read)).toEqual([0, 2 ** 20, undefined])
})

test("a fingerprint changes with the file, and a missing file has none", () => {
  const file = write(join(home.root, "file"), "a")
  const first = fingerprint(file)
  expect(fingerprint(file)).toBe(first)
  expect(fingerprint(write(file, "ab"))).not.toBe(first)
  expect([fingerprint(`${file}2`), fingerprint(join(file, "below"))]).toEqual([undefined, undefined])
})

test("the state folder follows XDG_STATE_HOME, unless that is empty", () => {
  expect(stateFolder("a", { XDG_STATE_HOME: "/state", HOME: "/me" })).toBe("/state/a")
  expect(stateFolder("a", { XDG_STATE_HOME: "", HOME: "/me" })).toBe("/me/.local/state/a")
})

test("the home folder is the one that OpenCode uses, also in a Windows shell that sets HOME", () => {
  const env = { HOME: "/c/msys/me", USERPROFILE: "C:\\Users\\me" }
  expect([homeFolder(env, "win32"), homeFolder(env, "darwin")]).toEqual([env.USERPROFILE, env.HOME])
})

test("a file error names the cause and the next step", () => {
  const full = Object.assign(new Error("raw"), { code: "ENOSPC" })
  expect(fileError("write a", full).message).toBe(
    "Cannot write a: the disk is full. Free some space and try again (ENOSPC).",
  )
  expect(fileError("write a", new Error("raw")).message).toBe("Cannot write a: raw")
})
