// One of OpenCode's configs, and the edits of Logbook's entries in it. Nothing is written before `save`.
import { isUtf8 } from "node:buffer"
import { existsSync, readFileSync, statSync } from "node:fs"
import type { JSONPath } from "jsonc-parser"
import { type ConfigListing, isLogbook, KEYS, type Key, listingsIn } from "../../app/config/listings.ts"
import { fileError, Refusal } from "../../common/errors.ts"
import { lockFile } from "../../common/lock.ts"
import { hasComment, inline, isEmptyAt, namesAt, removeAt, setAt, sourceAt, typeAt } from "./jsonc.ts"

/** Where in the file an entry is. */
type Place = Pick<ConfigListing, "key" | "index">

/** Options by name, each as it is written: a variable in one is not filled in. */
export type WrittenOptions = Record<string, string>

const NEW_FILE_MODE = 0o644

export class ConfigFile {
  private saved: string
  private text: string

  /** A file that is missing is an empty one. One that we could not edit safely is refused. */
  constructor(readonly path: string) {
    this.saved = this.text = read(path)
    try {
      this.entries()
    } catch (error) {
      throw new Refusal(fileError(`read ${path}`, error).message)
    }
    if ((typeAt(this.text, []) ?? "object") !== "object") throw new Refusal(`${path} holds no JSON object. Mend it.`)
    const odd = KEYS.find((key) => this.has(key) && typeAt(this.text, [key]) !== "array")
    if (odd) throw new Refusal(`"${odd}" in ${path} is not a list. Mend it.`)
  }

  /** Logbook's entries, in the order in which they apply. */
  entries(): ConfigListing[] {
    return listingsIn(this.text, this.path).filter(isLogbook)
  }

  has(key: Key): boolean {
    return typeAt(this.text, [key]) !== undefined
  }

  add(key: Key, spec: string): Place {
    let index = 0
    while (typeAt(this.text, [key, index])) index++
    this.text = setAt(this.text, [key, index], inline(spec))
    return { key, index }
  }

  /** An empty list goes too: on OpenCode 1 it would hide the list of another global config. */
  remove({ key, index }: Place): void {
    this.text = removeAt(this.text, [key, index])
    if (isEmptyAt(this.text, [key])) this.text = removeAt(this.text, [key])
  }

  setSpec(entry: Place, spec: string): void {
    this.text = setAt(this.text, this.pathsOf(entry).spec, inline(spec))
  }

  optionsOf(entry: Place): WrittenOptions {
    const { options } = this.pathsOf(entry)
    if (!options) return {}
    return Object.fromEntries(
      namesAt(this.text, options).map((name) => [name, sourceAt(this.text, [...options, name]) ?? ""]),
    )
  }

  /** `option` is such as `["notify", "url"]`, and `source` is JSON. */
  setOption(entry: Place, option: readonly string[], source: string): void {
    const { spec, options } = this.pathsOf(entry)
    if (options) {
      this.text = setAt(this.text, [...options, ...option], source)
      return
    }
    const written = sourceAt(this.text, spec)
    this.text = setAt(this.text, spec, entry.key === "plugin" ? `[${written}, {}]` : `{ "package": ${written} }`)
    this.setOption(entry, option, source)
  }

  /** An entry that is left with no option is a plain name again. */
  unsetOption(entry: Place, option: readonly string[]): void {
    const { spec, options } = this.pathsOf(entry)
    if (!options) return
    this.text = removeAt(this.text, [...options, ...option])
    if (!isEmptyAt(this.text, [...options, ...option.slice(0, -1)])) return
    const whole = [entry.key, entry.index]
    if (option.length > 1) this.unsetOption(entry, option.slice(0, -1))
    else if (!hasComment(sourceAt(this.text, whole) ?? ""))
      this.text = setAt(this.text, whole, sourceAt(this.text, spec) ?? "")
  }

  /** Says whether there was anything to write. */
  async save(): Promise<boolean> {
    if (this.text === this.saved) return false
    using lock = await lockFile(this.path)
    if (read(this.path) !== this.saved) throw new Error(`${this.path} has just been changed. Try again.`)
    await lock.replace(this.text, statSync(this.path, { throwIfNoEntry: false })?.mode ?? NEW_FILE_MODE)
    this.saved = this.text
    return true
  }

  /** An entry is `SPEC`, `[SPEC, options]` or `{package: SPEC, options}`. */
  private pathsOf({ key, index }: Place): { spec: JSONPath; options?: JSONPath } {
    const entry = [key, index]
    const type = typeAt(this.text, entry)
    if (type === "array") return { spec: [...entry, 0], options: [...entry, 1] }
    return type === "object" ? { spec: [...entry, "package"], options: [...entry, "options"] } : { spec: entry }
  }
}

/** With its byte order mark, if it has one, so that it is written back. */
function read(path: string): string {
  let bytes: Buffer
  try {
    bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0)
  } catch (error) {
    throw fileError(`read ${path}`, error)
  }
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Refusal(`${path} is not UTF-8. Save it as UTF-8, and try again.`)
  return bytes.toString()
}
