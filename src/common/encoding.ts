// Bytes into text, for files that people save: UTF-8, UTF-16 or Windows-1252, with or without a byte order mark.
import { isUtf8 } from "node:buffer"
import { createRequire } from "node:module"

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252"

const UTF_16: Record<string, Encoding> = { UTF16LE: "utf-16le", UTF16BE: "utf-16be" }
let detector: { detect(bytes: Uint8Array, candidates: string[]): string | false } | undefined

/** Only the first character is asked about UTF-16, so that a stray NUL further on cannot spoil a whole file. */
export function encodingOf(bytes: Uint8Array): Encoding {
  detector ??= createRequire(import.meta.url)("encoding-japanese")
  const utf16 = detector?.detect(bytes.subarray(0, 2), Object.keys(UTF_16))
  return UTF_16[utf16 || ""] ?? (isUtf8(bytes) ? "utf-8" : "windows-1252")
}

export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes)
  // Unless it streams, Node 20 takes Windows-1252 for Latin-1, which has no curly quotes or dashes.
  return new TextDecoder(encoding).decode(bytes, { stream: encoding === "windows-1252" })
}

/** Without a byte order mark. Undefined if the encoding lacks one of the characters. */
export function encodeText(text: string, encoding: Encoding): Buffer | undefined {
  if (encoding === "utf-8") return Buffer.from(text)
  if (encoding === "utf-16le") return Buffer.from(text, "utf16le")
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16()
  const alphabet = new TextDecoder(encoding).decode(Uint8Array.from(Array(256).keys()), { stream: true })
  const bytes = [...text].map((character) => alphabet.indexOf(character))
  return bytes.includes(-1) ? undefined : Buffer.from(bytes)
}
