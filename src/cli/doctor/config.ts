// Reads the plugin lists of every OpenCode config that applies in a directory.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { type ParseError, parse } from "jsonc-parser"
import { decodeText } from "../../common/encoding.ts"
import { fileError } from "../../common/errors.ts"
import { type Fields, isFields } from "../../common/loose.ts"
import { type Finding, verdicts } from "./check.ts"

const { problem } = verdicts("config")

/** OpenCode 2 reads both keys, and OpenCode 1 only `plugin`. */
const KEYS = ["plugin", "plugins"] as const

export interface Entry {
  /** Where it is listed. */
  file: string
  key: (typeof KEYS)[number]
  /** A package, a URL or an absolute path; or `-` and the id of a plugin to turn off. */
  spec: string
  /** The package's name, as far as it can be told. */
  name: string
  options: Fields
  missing: boolean
}

export interface Configs {
  server: Entry[]
  tui: Entry[]
  /** Files in `plugins` folders, which load without being listed. */
  dropped: string[]
  unreadable: Finding[]
}

export function globalFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")
}

/** From the outermost to `directory` itself. */
export function foldersDownTo(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [...foldersDownTo(dirname(directory)), directory]
}

/** The folders that hold OpenCode's own plugins, skills and configs. */
export function configFolders(directory: string): string[] {
  const { OPENCODE_CONFIG_DIR } = process.env
  const hidden = [homedir(), ...foldersDownTo(directory)].map((folder) => join(folder, ".opencode"))
  return [...new Set([globalFolder(), ...hidden, ...(OPENCODE_CONFIG_DIR ? [resolve(OPENCODE_CONFIG_DIR)] : [])])]
}

export function readConfigs(directory: string): Configs {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT, OPENCODE_TUI_CONFIG } = process.env
  const folders = [...configFolders(directory), ...foldersDownTo(directory)]
  const named = (stem: string) =>
    folders.flatMap((folder) => [join(folder, `${stem}.json`), join(folder, `${stem}.jsonc`)])
  const unreadable: Finding[] = []

  function entriesIn(file: string, read = () => decodeText(readFileSync(file))): Entry[] {
    try {
      const config = parseConfig(read())
      return KEYS.flatMap((key) => [config[key] ?? []].flat().flatMap((item) => entryOf(item, file, key)))
    } catch (error) {
      unreadable.push(problem(fileError(`read ${file}`, error).message))
      return []
    }
  }
  const entriesOf = (files: (string | undefined)[]) =>
    [...new Set(files.flatMap((file) => (file && existsSync(file) ? resolve(file) : [])))].flatMap((file) =>
      entriesIn(file),
    )

  return {
    server: [
      ...entriesOf([join(globalFolder(), "config.json"), OPENCODE_CONFIG, ...named("opencode")]),
      ...(OPENCODE_CONFIG_CONTENT ? entriesIn("OPENCODE_CONFIG_CONTENT", () => OPENCODE_CONFIG_CONTENT) : []),
    ],
    tui: entriesOf([OPENCODE_TUI_CONFIG, ...named("tui")]),
    dropped: configFolders(directory).flatMap((folder) => KEYS.flatMap((key) => filesIn(join(folder, key)))),
    unreadable,
  }
}

function parseConfig(text: string): Fields {
  const errors: ParseError[] = []
  const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0])
    throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON. Mend it.`)
  return isFields(config) ? config : {}
}

function entryOf(item: unknown, file: string, key: Entry["key"]): Entry[] {
  const [written, options]: unknown[] = isFields(item) ? [item.package, item.options] : [item].flat()
  if (typeof written !== "string") return []
  const path = localPath(written, file)
  const entry = { file, key, options: isFields(options) ? options : {} }
  const clone = /\bgit\+(file:[^#]+)/.exec(written)?.[1]
  if (!path)
    return [{ ...entry, spec: written, name: clone ? packageName(fileURLToPath(clone)) : written, missing: false }]
  return [{ ...entry, spec: path, name: packageName(path), missing: !existsSync(path) }]
}

function localPath(spec: string, file: string): string | undefined {
  if (spec.startsWith("file://")) return resolve(fileURLToPath(spec))
  if (spec.startsWith("~/")) return resolve(homedir(), spec.slice(2))
  return /^(\.|\/|[a-z]:[\\/])/i.test(spec) ? resolve(dirname(file), spec) : undefined
}

/** The path is a package's folder, or an entry point in it. */
function packageName(path: string): string {
  try {
    const folder = /\.[cm]?[jt]s$/.test(path) ? dirname(path) : path
    return String(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name ?? basename(path))
  } catch {
    return basename(path)
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name))
  } catch {
    return []
  }
}
