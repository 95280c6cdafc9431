// The runner names a session or a prompt before it asks OpenCode for one, so that asking twice makes no second.
import { randomBytes } from "node:crypto"

/** In OpenCode's own form: the time, which counts down for a session, and then random letters. */
export function newID(of: "session" | "prompt"): string {
  const time = BigInt(Date.now()) << 12n
  const stamp = BigInt.asUintN(48, of === "session" ? ~time : time)
    .toString(16)
    .padStart(12, "0")
  const letters = randomBytes(32)
    .toString("base64")
    .replace(/[^a-z\d]/gi, "")
    .slice(0, 14)
  return `${of === "session" ? "ses" : "msg"}_${stamp}${letters}`
}
