import { spelledOut } from "../../common/unseen.ts"
import { withoutBinaryData } from "../../ledger/snapshots.ts"
import { paint, print, type Style } from "../output.ts"

const STYLES: [opening: RegExp, style: Style][] = [
  [/^(diff --git|\+\+\+|---) /, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
]

/** A pipe gets git's own bytes, so that the patch applies. */
export function printPatch(patch: Buffer | string): void {
  if (process.stdout.isTTY) print(withoutBinaryData(patch.toString()).trimEnd().split(/\r?\n/).map(forTerminal))
  else process.stdout.write(patch)
}

function forTerminal(line: string): string {
  const style = STYLES.find(([opening]) => opening.test(line))?.[1]
  return style ? paint(style, spelledOut(line)) : spelledOut(line)
}
