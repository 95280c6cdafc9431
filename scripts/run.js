// What the scripts that run before any dependency is installed have in common.
import { spawnSync } from "node:child_process"
import { fileURLToPath } from "node:url"

export const ROOT = fileURLToPath(new URL("..", import.meta.url))

/** Runs the npm that started this script, and gives what it printed. If it fails, we end with `advice`. */
export function npm(args, advice) {
  if (!process.env.npm_execpath?.endsWith("npm-cli.js")) giveUp("Start this with `npm run`.")
  const command = [process.env.npm_execpath, ...args, "--loglevel=error", "--no-audit", "--no-fund"]
  const { status, stdout } = spawnSync(process.execPath, command, { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] })
  if (status !== 0) giveUp(advice)
  return String(stdout).trim()
}

export function giveUp(message) {
  console.error(message)
  process.exit(1)
}
