// Runs a command after installing the development dependencies, so that each npm script works in a fresh clone.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"

const [command, ...args] = process.argv.slice(2)
const shell = process.platform === "win32"

if (!existsSync(new URL("../node_modules/@opencode/cli", import.meta.url))) {
  console.error("Installing the development dependencies (once)...")
  // Not `npm ci`: it fails where the lockfile lacks OpenCode's optional binary for some other platform.
  const flags = ["--no-save", "--include=dev", "--loglevel=error"]
  const install = spawnSync("npm", ["install", ...flags], { stdio: ["ignore", 2, 2], shell })
  if (install.status !== 0) process.exit(install.status ?? 1)
}
process.exit(spawnSync(command, args, { stdio: "inherit", shell }).status ?? 1)
