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
import { INHERIT } from "../notify/setting.ts"
import { manifestAt, PACKAGE } from "./package.ts"
import { allServerConfigs, type ConfigPaths } from "./paths.ts"

export const KEYS = ["plugin", "plugins"] as const
export type Key = (typeof KEYS)[number]
export const SCRIPT = /\.[jt]s$/
/** The package's name whole, as it stands in a URL, before a version or a path, or in a file's name. */
const OWN_NAME = RegExp(`(^|[/:@])${PACKAGE}(\\.git|\\.[jt]s|-\\d[^/]*)?/?($|[@#])`)

export interface PluginListing {
  /** The config, or the `plugins` folder. */
  source: string
  /** The config's key. OpenCode 2 reads both, and OpenCode 1 only `plugin`. Absent in a `plugins` folder. */
  key?: Key
  /** A package, a URL, an absolute path, or the id of a plugin to turn on; or `-` and an id to turn off. */
  spec: string
  /** The package's name, as far as it can be told without installing it. */
  name: string
  options: Fields
}

/** An entry in a config, with its place in the key's list. */
export interface ConfigListing extends PluginListing {
  key: Key
  index: number
}

export interface Listings {
  /** In the order in which OpenCode applies them. */
  server: PluginListing[]
  terminal: PluginListing[]
  /** Those in configs that this OpenCode does not read here. */
  unread: PluginListing[]
  /** Why a config cannot be read. */
  problems: string[]
}

export function readListings(paths: ConfigPaths, directory: string): Listings {
  const problems: string[] = []
  const inText = (source: string, read: () => string, report = true): PluginListing[] => {
    try {
      return listingsIn(read(), source)
    } catch (error) {
      if (report) problems.push(fileError(`read ${source}`, error).message)
      return []
    }
  }
  const inFiles = (files: string[], report?: boolean) =>
    [...new Set(files)].filter(existsSync).flatMap((file) => inText(file, () => decodeText(readFileSync(file)), report))

  const unread = allServerConfigs(directory).filter((file) => !paths.server.includes(file))
  return {
    server: withInheritedNotify([
      ...[...new Set(paths.folders)].flatMap((folder) => KEYS.flatMap((key) => inFolder(join(folder, key)))),
      ...inFiles(paths.server),
      ...inText("OPENCODE_CONFIG_CONTENT", () => process.env.OPENCODE_CONFIG_CONTENT ?? ""),
    ]),
    terminal: inFiles(paths.terminal),
    unread: inFiles(unread, false),
    problems,
  }
}

/** The server's configs, in the order in which they apply. `readListings` names those that cannot be read. */
export function readConfigs(paths: ConfigPaths): Fields[] {
  const readers = [
    ...paths.server.map((file) => () => decodeText(readFileSync(file))),
    () => process.env.OPENCODE_CONFIG_CONTENT ?? "",
  ]
  return readers.flatMap((read) => {
    try {
      return [parseConfig(read())]
    } catch {
      return []
    }
  })
}

/** The entries in a config's text. It throws if that is not JSON. */
export function listingsIn(text: string, source: string): ConfigListing[] {
  const config = parseConfig(text)
  return KEYS.flatMap((key) =>
    [config[key] ?? []].flat().flatMap((entry, index) => listingOf(entry, source, key, index)),
  )
}

export function isLogbook({ name }: PluginListing): boolean {
  return OWN_NAME.test(name) && !name.startsWith("-")
}

/** Where an entry of Logbook inherits `notify`, fills in that of the entry before it. */
export function withInheritedNotify<Listing extends PluginListing>(listings: readonly Listing[]): Listing[] {
  let inherited: unknown
  return listings.map((listing) => {
    if (!isLogbook(listing)) return listing
    if (listing.options.notify === INHERIT) return { ...listing, options: { ...listing.options, notify: inherited } }
    inherited = withVariables(listing.options.notify, listing.source) ?? undefined
    return listing
  })
}

/** OpenCode fills in `{env:NAME}` and `{file:PATH}`, which is how people keep a secret out of a config. */
export function withVariables(value: unknown, config: string): unknown {
  const fill = (whole: string, kind: string, name: string) => {
    if (kind === "env") return process.env[name] ?? ""
    try {
      return readFileSync(resolve(dirname(config), name.replace(/^~(?=\/)/, homedir())), "utf8").trim()
    } catch {
      return whole
    }
  }
  return JSON.parse(JSON.stringify(value ?? null), (_, part) =>
    typeof part === "string" ? part.replace(/\{(env|file):([^}]+)\}/g, fill) : part,
  )
}

export function packageFolder(path: string): string {
  return SCRIPT.test(path) ? dirname(path) : path
}

function parseConfig(text: string): Fields {
  const errors: ParseError[] = []
  const filled = text.replace(/^\ufeff/, "").replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "")
  const config: unknown = parse(filled, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) throw new Error(`line ${filled.slice(0, error.offset).split("\n").length} is not valid JSON. Mend it.`)
  return isFields(config) ? config : {}
}

/** An entry is `SPEC`, `[SPEC, options]` or `{package: SPEC, options}`. */
function listingOf(entry: unknown, source: string, key: Key, index: number): ConfigListing[] {
  const [written, options]: unknown[] = isFields(entry) ? [entry.package, entry.options] : [entry].flat()
  if (typeof written !== "string") return []
  const spec = localPath(written, source) ?? written
  return [{ source, key, index, spec, name: packageName(spec), options: isFields(options) ? options : {} }]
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
  if (!isAbsolute(path)) return spec
  // The folder that `logbook install` lists may be missing, as it is on a colleague's machine.
  return manifestAt(packageFolder(path)).name ?? basename(path.replace(/[\\/]plugin$/, ""))
}
