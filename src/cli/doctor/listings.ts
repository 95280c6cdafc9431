// Reads which plugins OpenCode is told to load. A listing is an entry in a config, or an item in a `plugins` folder.
import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { type ParseError, parse } from "jsonc-parser"
import { decodeText } from "../../common/encoding.ts"
import { fileError } from "../../common/errors.ts"
import { namesIn } from "../../common/files.ts"
import { type Fields, isFields } from "../../common/loose.ts"
import { allServerConfigs, type ConfigPaths } from "./config-paths.ts"
import { type Finding, findingsOf } from "./finding.ts"

const KEYS = ["plugin", "plugins"] as const
export const SCRIPT = /\.[jt]s$/

export interface PluginListing {
  /** The config, or the `plugins` folder. */
  source: string
  /** The config's key. OpenCode 2 reads both, and OpenCode 1 only `plugin`. Absent in a `plugins` folder. */
  key?: (typeof KEYS)[number]
  /** A package, a URL, an absolute path, or the id of a plugin to turn on; or `-` and an id to turn off. */
  spec: string
  /** The package's name, as far as it can be told without installing it. */
  name: string
  options: Fields
}

export interface Listings {
  /** In the order in which OpenCode applies them. */
  server: PluginListing[]
  terminal: PluginListing[]
  /** Those in configs that this OpenCode does not read here. */
  unread: PluginListing[]
  problems: Finding[]
}

export function readListings(paths: ConfigPaths, directory: string): Listings {
  const problems: Finding[] = []
  const inText = (source: string, read: () => string, report = true): PluginListing[] => {
    try {
      const config = parseConfig(read())
      return KEYS.flatMap((key) => [config[key] ?? []].flat().flatMap((entry) => listingOf(entry, source, key)))
    } catch (error) {
      if (report) problems.push(findingsOf("config").problem(fileError(`read ${source}`, error).message))
      return []
    }
  }
  const inFiles = (files: string[], report?: boolean) =>
    [...new Set(files)].filter(existsSync).flatMap((file) => inText(file, () => decodeText(readFileSync(file)), report))

  const unread = allServerConfigs(directory).filter((file) => !paths.server.includes(file))
  return {
    server: [
      ...[...new Set(paths.folders)].flatMap((folder) => KEYS.flatMap((key) => inFolder(join(folder, key)))),
      ...inFiles(paths.server),
      ...inText("OPENCODE_CONFIG_CONTENT", () => process.env.OPENCODE_CONFIG_CONTENT ?? ""),
    ],
    terminal: inFiles(paths.terminal),
    unread: inFiles(unread, false),
    problems,
  }
}

/** The `package.json` of a package's folder, or of an entry point in it. */
export function manifestAt(path: string): { name?: string; version?: string } {
  try {
    const { name, version } = JSON.parse(readFileSync(join(packageFolder(path), "package.json"), "utf8"))
    return { name: name && String(name), version: version && String(version) }
  } catch {
    return {}
  }
}

export function packageFolder(path: string): string {
  return SCRIPT.test(path) ? dirname(path) : path
}

function parseConfig(text: string): Fields {
  const errors: ParseError[] = []
  const filled = text.replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "")
  const config: unknown = parse(filled, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) throw new Error(`line ${filled.slice(0, error.offset).split("\n").length} is not valid JSON. Mend it.`)
  return isFields(config) ? config : {}
}

/** An entry is `SPEC`, `[SPEC, options]` or `{package: SPEC, options}`. */
function listingOf(entry: unknown, source: string, key: PluginListing["key"]): PluginListing[] {
  const [written, options]: unknown[] = isFields(entry) ? [entry.package, entry.options] : [entry].flat()
  if (typeof written !== "string") return []
  const spec = localPath(written, source) ?? written
  return [{ source, key, spec, name: packageName(spec), options: isFields(options) ? options : {} }]
}

/** OpenCode passes over a file that is no script, such as one that was renamed to turn it off. */
function inFolder(source: string): PluginListing[] {
  return namesIn(source)
    .map((name) => join(source, name))
    .filter((spec) => SCRIPT.test(spec) || namesIn(spec).length > 0)
    .map((spec) => ({ source, spec, name: SCRIPT.test(spec) ? basename(spec) : packageName(spec), options: {} }))
}

function localPath(spec: string, config: string): string | undefined {
  if (spec.startsWith("file://")) return resolve(fileURLToPath(spec))
  if (spec.startsWith("~/")) return resolve(homedir(), spec.slice(2))
  return spec.startsWith(".") || isAbsolute(spec) ? resolve(dirname(config), spec) : undefined
}

function packageName(spec: string): string {
  const clone = /\bgit\+(file:[^#]+)/.exec(spec)?.[1]
  const path = clone ? fileURLToPath(clone) : spec
  return isAbsolute(path) ? (manifestAt(path).name ?? basename(path)) : spec
}
