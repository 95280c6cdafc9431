// What `logbook config` does. The plugin's own `readOptions` is the judge of what may be set.

import { withInheritedNotify, withVariables } from "../../app/config/listings.ts"
import { INHERIT } from "../../app/notify/setting.ts"
import { OPTION_KEYS, readOptions } from "../../app/options.ts"
import { Refusal } from "../../common/errors.ts"
import { type Fields, isFields, quote } from "../../common/loose.ts"
import type { Configs, Entry } from "./configs.ts"
import { inline } from "./jsonc.ts"

export interface OptionValue {
  key: string
  /** Null if it is not set and has no default. */
  value: unknown
  isSet: boolean
}

/** The entry whose options apply. */
export function entryInForce(configs: Configs): Entry {
  const entry = configs.entries("server").at(-1)
  if (!entry) throw new Refusal("No config lists Logbook here. Run `logbook install` first.")
  return entry
}

export function optionsInForce(configs: Configs): Fields {
  return (withInheritedNotify(configs.entries("server")).at(-1) ?? entryInForce(configs)).options
}

/** Whether the entry takes this option from the one that it replaces. */
export function inherits({ options }: Entry, key: string): boolean {
  return options.notify === INHERIT && key.split(".")[0] === "notify"
}

export function optionValue(given: Fields, key: string): OptionValue {
  const { options, notify } = readOptions(given)
  const set = valueAt(given, pathOf(key))
  return { key, value: set ?? valueAt({ ...options, notify }, pathOf(key)) ?? null, isSet: set !== undefined }
}

export function setOption(entry: Entry, key: string, value: unknown): void {
  const path = pathOf(key)
  const missing = [...inline(value).matchAll(/\{env:([^}]+)\}/g)].find(([, name = ""]) => !process.env[name])
  if (missing)
    throw new Refusal(`${missing[1]} is not set in this shell, so ${key} cannot be checked. Export it first.`)
  if (inherits(entry, key)) entry.file.setOption(entry, ["notify"], "{}")
  // A wrong value may get the very warning that the one before it got, so the option is compared with its absence.
  entry.file.setOption(entry, path, inline(value))
  const given = optionsNow(entry)
  refuseNew(warningsOf(entry, given), warningsOf(entry, without(given, path)), `${key} is not set`)
}

/** It takes any key that is there, so that a mistyped option can be removed. */
export function unsetOption(entry: Entry, key: string): void {
  const path = key in entry.options ? [key] : key.split(".")
  if (valueAt(entry.options, path) === undefined) return void pathOf(key)
  entry.file.unsetOption(entry, path)
  refuseNew(warningsOf(entry, optionsNow(entry)), warningsOf(entry, entry.options), `${key} stays`)
}

function pathOf(key: string): string[] {
  if (OPTION_KEYS.some((known) => known === key || known.startsWith(`${key}.`))) return key.split(".")
  throw new Refusal(`There is no option ${quote(key)}. The options are ${OPTION_KEYS.join(", ")}.`)
}

function refuseNew(warnings: readonly string[], earlier: readonly string[], outcome: string): void {
  const added = warnings.filter((warning) => !earlier.includes(warning))
  if (added.length > 0) throw new Refusal(`${outcome}, since the plugin would say:\n  ${added.join("\n  ")}`)
}

function warningsOf({ source }: Entry, given: Fields): string[] {
  return readOptions(withVariables(given, source)).warnings
}

function optionsNow({ file, key, index }: Entry): Fields {
  return file.entries().find((each) => each.key === key && each.index === index)?.options ?? {}
}

function valueAt(given: unknown, path: readonly string[]): unknown {
  return path.reduce((value, name) => (isFields(value) && Object.hasOwn(value, name) ? value[name] : undefined), given)
}

function without(given: Fields, [name = "", ...below]: readonly string[]): Fields {
  const { [name]: value, ...others } = given
  const rest = below.length > 0 && isFields(value) ? without(value, below) : {}
  return Object.keys(rest).length > 0 ? { ...others, [name]: rest } : others
}
