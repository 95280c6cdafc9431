// Git repositories for tests, made with no settings of the user's.
import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { devNull } from "node:os"

const SETTINGS = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"]

export function runGit(directory, ...args) {
  return execFileSync("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: directory,
    env: { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "utf8",
    stdio: "pipe",
  }).trim()
}

/** Makes the directory a repository on `main`, whose first commit holds the files that are there. */
export function makeRepository(directory) {
  mkdirSync(directory, { recursive: true })
  runGit(directory, "init", "--initial-branch=main")
  runGit(directory, "add", "--all")
  runGit(directory, "commit", "--allow-empty", "--message=Start")
  return directory
}

export function addWorktree(repository, directory, branch) {
  runGit(repository, "worktree", "add", "-b", branch, directory)
  return directory
}
