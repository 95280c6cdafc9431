import { createHash } from "node:crypto"

/** The start of a text's SHA-256, in hexadecimal: a name that is safe in a path, for a path or anything else. */
export function digestOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length)
}
