// This checkout, listed in the way of `logbook install`: as a small folder that leads to it through `node_modules`.
// OpenCode 2 scans all of a listed folder for each project, which for the checkout itself doubles a project's start.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { listedFiles } from "../../src/cli/setup/plugin-folder.ts"
import { digestOf } from "../../src/common/digest.ts"
import { ROOT, write } from "./home.ts"

const files = listedFiles("../node_modules/opencode-logbook")
const folder = join(tmpdir(), `logbook-plugin-${digestOf(JSON.stringify([ROOT, process.getuid?.(), files]), 12)}`)

export const PLUGIN = join(folder, "plugin")

if (!existsSync(folder)) {
  const draft = mkdtempSync(`${folder}-`)
  for (const [name, text] of Object.entries(files)) write(join(draft, "plugin", name), text)
  mkdirSync(join(draft, "node_modules"))
  symlinkSync(ROOT, join(draft, "node_modules/opencode-logbook"), "junction")
  try {
    renameSync(draft, folder)
  } catch {
    rmSync(draft, { recursive: true }) // Another test file was quicker.
  }
}
