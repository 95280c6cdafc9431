// Bytes into text, for files that people save: UTF-8, or UTF-16 where a byte order mark says so.
import { Refusal } from "./errors.ts"

export type Encoding = "utf-8" | "utf-16le" | "utf-16be"

const BY_MARK: Record<string, Encoding> = { fffe: "utf-16le", feff: "utf-16be" }

export class NotText extends Refusal {}

export function encodingOf(bytes: Buffer): Encoding {
  return BY_MARK[bytes.toString("hex", 0, 2)] ?? "utf-8"
}

/** Any other encoding is refused: a guess at it would change words in silence. `name` is for that message. */
export function decodeText(bytes: Buffer, name = "the file"): string {
  const encoding = encodingOf(bytes)
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes)
  // A byte that is no character does not survive the way back. UTF-16 without its mark would, but starts with a NUL.
  const sound = encodeText(text.slice(0, 2).includes("\0") ? "" : text, encoding)
  if (sound.equals(bytes)) return text.replace(/^\ufeff/, "")
  const firstBad = bytes.findIndex((byte, index) => byte !== sound[index])
  const line = new TextDecoder(encoding).decode(bytes.subarray(0, firstBad)).split(/\r\n?|\n/).length
  throw new NotText(`Line ${line} of ${name} is not UTF-8 text. Save the file as UTF-8.`)
}

/** Adds no byte order mark. */
export function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === "utf-8") return Buffer.from(text)
  return encoding === "utf-16le" ? Buffer.from(text, "utf16le") : Buffer.from(text, "utf16le").swap16()
}
