// A scratch home, so that nothing here touches the user's own OpenCode config or data.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { THRIFT } from "./thrift.ts"

export const ROOT = join(import.meta.dir, "../..")
export const isTest = process.env.NODE_ENV === "test"

export const newProjectName = () => `project-${crypto.randomUUID().slice(0, 8)}`

export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content))
  return file
}

export function scratchHome() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "logbook-")))
  const env = {
    PATH: `${process.env.PATH}:${join(import.meta.dir, "bin")}`,
    HOME: root,
    TMPDIR: join(root, "tmp"),
    XDG_CONFIG_HOME: join(root, ".config"),
    XDG_DATA_HOME: join(root, ".local/share"),
    XDG_STATE_HOME: join(root, ".local/state"),
    XDG_CACHE_HOME: join(root, ".cache"),
    LANG: "C.UTF-8",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_FREE_MODELS: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_PASSWORD: "scratch",
    OPENCODE_SERVER_PASSWORD: "scratch",
    ...(isTest && THRIFT),
  }
  mkdirSync(env.TMPDIR)

  /** Makes a git project in this home and returns its directory. */
  function project(name) {
    const directory = join(root, name)
    write(join(directory, "README.md"), `# ${name}\n`)
    const author = ["-c", "user.name=Logbook tests", "-c", "user.email=tests@localhost"]
    for (const args of [["init"], ["add", "."], [...author, "commit", "-m", name]]) {
      Bun.spawnSync(["git", ...args], { cwd: directory, env })
    }
    return directory
  }

  return {
    root,
    env,
    project,
    config: join(env.XDG_CONFIG_HOME, "opencode"),
    database: join(env.XDG_DATA_HOME, "opencode/opencode.db"),
    planFile: (sessionID) => join(env.XDG_STATE_HOME, "opencode-tasks", `${encodeURIComponent(sessionID)}.json`),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  }
}
