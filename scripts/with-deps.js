// Runs a command once the development dependencies are installed, so that each npm script works in a fresh clone, after
// a pull, and after an install that was cut short.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { giveUp, npm, ROOT } from "./run.js"

const MODULES = join(ROOT, "node_modules")
const UNFINISHED = join(MODULES, ".unfinished")
/** Each is a small stand-in until its package's install script has run, which `allowScripts` lets npm 12 do. */
const PROGRAMS = ["bun/bin/bun.exe", "@opencode/cli/bin/opencode.exe", "opencode-ai/bin/opencode.exe"]

const readJSON = (...path) => (existsSync(join(...path)) ? JSON.parse(readFileSync(join(...path), "utf8")) : {})
const hasPrograms = () => PROGRAMS.every((file) => statSync(join(MODULES, file), { throwIfNoEntry: false })?.size > 1e6)
const isCurrent = () =>
  Object.entries(readJSON(ROOT, "package-lock.json").packages).every(
    ([folder, { version, optional }]) =>
      !folder || optional || readJSON(ROOT, folder, "package.json").version === version,
  )

// npm takes a package that is there for whole, and never runs its script again.
if (existsSync(UNFINISHED) || !hasPrograms()) rmSync(MODULES, { recursive: true, force: true })
if (!isCurrent()) {
  console.error("Installing the development dependencies...")
  mkdirSync(MODULES, { recursive: true })
  writeFileSync(UNFINISHED, "")
  // Not `npm ci`: it fails where the lockfile lacks OpenCode's optional binary for some other platform.
  npm(["install", "--no-save", "--include=dev"], "The install failed. Mend what npm names above, and run this again.")
  if (!hasPrograms()) giveUp("Bun and OpenCode need their install scripts. Run this again with --ignore-scripts=false.")
  rmSync(UNFINISHED, { force: true })
}

const [command, ...args] = process.argv.slice(2)
process.exit(spawnSync(command, args, { stdio: "inherit", shell: process.platform === "win32" }).status ?? 1)
