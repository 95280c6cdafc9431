// This checkout, listed in the way of `logbook install`: as a small folder that leads to it through `node_modules`.
// OpenCode 2 scans all of a listed folder for each project, which for the checkout itself doubles a project's start.
import { mkdirSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { listedFiles } from "../../src/cli/setup/plugin-folder.ts"
import { digestOf } from "../../src/common/digest.ts"
import { ROOT, write } from "./home.ts"
import { madeOnce } from "./made-once.ts"

const files = listedFiles("../node_modules/opencode-logbook")
const name = `logbook-plugin-${digestOf(JSON.stringify([ROOT, process.getuid?.(), files]), 12)}`
const folder = madeOnce(join(tmpdir(), name), (draft) => {
  for (const [file, text] of Object.entries(files)) write(join(draft, "plugin", file), text)
  mkdirSync(join(draft, "node_modules"))
  symlinkSync(ROOT, join(draft, "node_modules/opencode-logbook"), "junction")
})

export const PLUGIN = join(folder, "plugin")
