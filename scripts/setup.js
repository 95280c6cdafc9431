// `npm run setup`: installs or updates the `logbook` command from this clone, and has that install the plugin.
import { spawnSync } from "node:child_process"
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join, resolve } from "node:path"
import { npm } from "./run.js"

const PACKAGE = "opencode-logbook"
const FAILED = `The logbook command could not be installed. Mend what npm names above, and run this again.
If it may not write to its global folder, do not use sudo. Give it one of yours: npm config set prefix ~/.local`

const modules = npm(["root", "--global"], FAILED)
const commands = process.platform === "win32" ? dirname(modules) : resolve(modules, "../../bin")
// npm puts the clone's own programs first, and among them may be the OpenCodes of the tests.
const path = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((folder) => !folder.endsWith(join("node_modules", ".bin")))

// npm moves the old version aside while it installs. If it is killed, that is in the way of every later install.
for (const folder of [modules, commands].filter(existsSync))
  for (const name of readdirSync(folder).filter((each) => /^\.(opencode-)?logbook-\w{8}$/.test(each)))
    rmSync(join(folder, name), { recursive: true, force: true })

// From a tarball: npm 12 refuses a git URL, and would only link a folder, so that the command changed with each checkout.
console.error("Installing the logbook command...")
const scratch = mkdtempSync(join(tmpdir(), "logbook-setup-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))
npm(["pack", "--pack-destination", scratch], FAILED)
npm(["install", "--global", join(scratch, readdirSync(scratch)[0])], FAILED)

const { status } = spawnSync(
  process.execPath,
  [join(modules, PACKAGE, "bin/logbook.js"), "install", ...process.argv.slice(2)],
  { cwd: process.env.INIT_CWD, env: { ...process.env, PATH: path.join(delimiter) }, stdio: "inherit" },
)
if (!path.some((folder) => resolve(folder) === commands))
  console.error(`The logbook command is in ${commands}. Add that folder to your PATH.`)
process.exitCode = status ?? 1
