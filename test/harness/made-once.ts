import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs"
import { dirname } from "node:path"

/** Has `fill` make a folder that test files share, unless it is there. None of them ever sees half of it. */
export function madeOnce(folder, fill) {
  if (existsSync(folder)) return folder
  mkdirSync(dirname(folder), { recursive: true })
  const draft = mkdtempSync(`${folder}-`)
  fill(draft)
  try {
    renameSync(draft, folder)
  } catch {
    rmSync(draft, { recursive: true }) // Another test file was quicker.
  }
  return folder
}
