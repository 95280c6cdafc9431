import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { decodeText } from "../../src/common/encoding.ts"
import { fileError } from "../../src/common/errors.ts"
import { fingerprint, homeFolder, readText, stateFolder } from "../../src/common/files.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

test("text reads the same in each encoding that editors save", () => {
  const text = "- “x” café"
  const utf16 = (start) => Buffer.from(start + text, "utf16le")
  const ansi = Buffer.from("- \x93x\x94 caf\xe9", "latin1")
  const saved = [
    Buffer.from(text),
    Buffer.from(`\ufeff${text}`),
    utf16("\ufeff"),
    utf16(""),
    utf16("\ufeff").swap16(),
    ansi,
  ]
  expect(saved.map(decodeText)).toEqual(saved.map(() => text))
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
