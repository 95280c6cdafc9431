// Where each major version of OpenCode looks for its configuration.
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"

export type Major = 1 | 2

/** Where the version cannot be told, OpenCode 2 is assumed. */
export function majorOf(version: string | undefined): Major {
  return version?.startsWith("1.") ? 1 : 2
}

/** Files are in the order in which OpenCode reads them, so a later one overrides an earlier one. */
export interface ConfigPaths {
  /** The folder of the configs that apply to all projects. */
  global: string
  /** The folders that can hold `plugins/` and `skills/`. */
  folders: string[]
  /** The configs that list the server's plugins. */
  server: string[]
  /** The configs that list the terminal's plugins. */
  terminal: string[]
}

export function configPaths(major: Major, directory: string, env = process.env): ConfigPaths {
  return major === 1 ? pathsOfV1(directory, env) : pathsOfV2(directory, env)
}

/** Every config that either version could read here, with or without the variables that move or hide them. */
export function allServerConfigs(directory: string): string[] {
  const { XDG_CONFIG_HOME } = process.env
  return [process.env, { XDG_CONFIG_HOME }].flatMap((env) => [
    ...pathsOfV1(directory, env).server,
    ...pathsOfV2(directory, env).server,
  ])
}

/** From the file system's root to `directory` itself. */
export function foldersDownTo(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [...foldersDownTo(dirname(directory)), directory]
}

/** `OPENCODE_CONFIG_DIR` adds a folder, and the search upwards for `opencode.json` ends at the repository's root. */
function pathsOfV1(directory: string, env: NodeJS.ProcessEnv): ConfigPaths {
  const global = defaultFolder(env)
  const above = projectFolders(directory, env)
  const root = above.findLastIndex((folder) => existsSync(join(folder, ".git")))
  const inRepository = above.slice(Math.max(0, root))
  const added = [...[...inRepository.toReversed(), homedir()].map(dotFolder), ...given(env.OPENCODE_CONFIG_DIR)]
  return {
    global,
    folders: [global, ...added],
    server: [
      join(global, "config.json"),
      ...named("opencode", [global]),
      ...given(env.OPENCODE_CONFIG),
      ...named("opencode", [...inRepository, ...added]),
    ],
    terminal: [
      ...named("tui", [global]),
      ...given(env.OPENCODE_TUI_CONFIG),
      ...named("tui", [...above, ...above.map(dotFolder), ...added]),
    ],
  }
}

/** `OPENCODE_CONFIG_DIR` replaces the global folder, and the search upwards ends at the file system's root. */
function pathsOfV2(directory: string, env: NodeJS.ProcessEnv): ConfigPaths {
  const [global = defaultFolder(env)] = given(env.OPENCODE_CONFIG_DIR)
  const above = projectFolders(directory, env)
  const added = [...above.map(dotFolder), administratorsFolder(env)]
  const cli = join(global, "cli.json")
  return {
    global,
    folders: [global, ...added],
    server: [...named("opencode", [global]), ...given(env.OPENCODE_CONFIG), ...named("opencode", [...above, ...added])],
    // Where there is no cli.json, the next start makes one from OpenCode 1's tui.json.
    terminal: [existsSync(cli) ? cli : join(global, "tui.json")],
  }
}

function defaultFolder(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")
}

function administratorsFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return join(env.ProgramData || "C:\\ProgramData", "opencode")
  return process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode"
}

function projectFolders(directory: string, env: NodeJS.ProcessEnv): string[] {
  return /^(1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "") ? [] : foldersDownTo(directory)
}

function dotFolder(parent: string): string {
  return join(parent, ".opencode")
}

function given(path: string | undefined): string[] {
  return path ? [resolve(path)] : []
}

function named(stem: string, folders: string[]): string[] {
  return folders.flatMap((folder) => [join(folder, `${stem}.json`), join(folder, `${stem}.jsonc`)])
}
