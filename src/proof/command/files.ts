// The files that a command writes, and those that decide what it runs.

import { readFile, stat } from "node:fs/promises"
import { dirname, join, relative, resolve, sep } from "node:path"
import type { SyntaxNode, Word } from "unbash"
import { digestOf } from "../../common/digest.ts"
import { nodesIn, parseShell, wordsOf } from "../../common/shell.ts"
import { commandsOf } from "./lines.ts"
import { inlineScript, programName, SHELL, unwrapped } from "./programs.ts"
import { flagValue, PACKAGE_MANAGER, packageCall, packageField, settingsOf } from "./runners.ts"

const LARGEST_FILE = 2 ** 20
const MOST_CALLS = 200
const EXPANDS = /Expansion$|Glob$|Substitution$/

/** The literal targets of redirections and of `tee`. */
export function writtenFiles(command: string): string[] {
  const script = parseShell(command)
  if (!script) return []
  const literal = filesWrittenIn(script).filter((word) => !nodesIn(word).some(({ type }) => EXPANDS.test(type)))
  const inner = nodesIn(script).flatMap(
    (node) => (node.type === "Command" && inlineScript(unwrapped(wordsOf(node)))) || [],
  )
  return [...new Set([...literal.map(({ value }) => value), ...inner.flatMap(writtenFiles)])]
}

export function filesWrittenIn(root: SyntaxNode): Word[] {
  const targets = nodesIn(root).flatMap((node) => {
    if (node.type === "Command" && programName(node.name?.value) === "tee") {
      return node.args.filter((word): word is Word => word.type === "Word" && !word.value.startsWith("-"))
    }
    if (node.type !== "Redirect" || !node.target || !node.operator.includes(">")) return []
    return node.operator === ">&" && /^(?:\d+-?|-)$/.test(node.target.value) ? [] : [node.target]
  })
  return targets.filter(({ value }) => value && !value.startsWith("/dev/"))
}

/** By path from `directory`: a digest of that part of each file which decides what the command runs. */
export async function readScripts(command: string, directory: string): Promise<Record<string, string>> {
  const reader = new ScriptReader()
  for (const line of commandsOf(command)) await reader.readScript(line, resolve(directory))
  const digests = [...reader.parts].map(([file, parts]) => [
    relative(directory, file).replaceAll(sep, "/"),
    digestOf(JSON.stringify([...parts].sort()), 12),
  ])
  return Object.fromEntries(digests.sort())
}

/** If the command only runs a script of package.json, as `npm test` does: that script's text, with its hooks, a line each. */
export async function packageScriptOf(command: string, directory: string): Promise<string | undefined> {
  const parsed = parseShell(command)
  const [call, other] = (parsed ? nodesIn(parsed) : []).filter((node) => node.type === "Command")
  const words = call && !other ? unwrapped(wordsOf(call)) : []
  if (!PACKAGE_MANAGER.test(programName(words[0]))) return undefined
  const { prefix, script } = packageCall(words)
  const found = script === undefined ? undefined : await nearestPackage(resolve(directory, prefix ?? ""))
  const texts = withHooks(script).map((name) => found?.scripts[name])
  return texts.filter((text) => typeof text === "string").join("\n") || undefined
}

function withHooks(script: string | undefined): string[] {
  return [`pre${script}`, `${script}`, `post${script}`]
}

class ScriptReader {
  readonly parts = new Map<string, Set<string>>()
  private calls = 0

  async readScript(text: string, folder: string): Promise<void> {
    const script = parseShell(text)
    if (script) await this.readCommands(script, folder)
  }

  private async readCommands(root: SyntaxNode, start: string): Promise<void> {
    let folder = start
    for (const node of nodesIn(root, ({ type }) => type !== "Subshell")) {
      if (node.type === "Subshell") await this.readCommands(node.body, folder)
      if (node.type !== "Command") continue
      const words = unwrapped(wordsOf(node))
      if (words[0] === "cd" || words[0] === "pushd") folder = resolve(folder, words.at(-1) ?? "")
      else await this.readCall(words, folder)
    }
  }

  private async readCall(words: readonly string[], folder: string): Promise<void> {
    const [first, ...args] = words
    if (!first || this.calls++ > MOST_CALLS) return
    const program = programName(first)
    const inline = inlineScript(words)
    if (inline !== undefined) return this.readScript(inline, folder)
    await this.readSettings(words, folder)
    if (PACKAGE_MANAGER.test(program)) return this.readPackage(words, folder)
    const isShell = SHELL.test(program) || program === "source" || program === "."
    const path = isShell ? args.find((word) => !/^[-+]|^pipefail$/.test(word)) : first.includes("/") && first
    if (!path || path.includes("node_modules/")) return
    const file = resolve(folder, path)
    const text = await textOf(file)
    if (text === undefined || !(isShell || /\.(?:ba)?sh$/.test(path) || /^#!.*\b(?:ba|da|z)?sh\b/.test(text))) return
    // A script that is handed arguments, as in `./tool.sh --help`, is the program under test unless it is named as a check.
    const hasArguments = words.at(-1) !== path
    if (hasArguments && !/test|check|verify|lint|\bci\b/i.test(path)) return
    if (this.add(file, text)) await this.readScript(text, folder)
  }

  private async readSettings(words: readonly string[], start: string): Promise<void> {
    for (const { files, section, folderOptions = [], fileOptions = [] } of settingsOf(words)) {
      const folder = resolve(start, flagValue(words, folderOptions) ?? "")
      const named = flagValue(words, fileOptions)
      for (const name of named ? [named] : files) {
        const file = resolve(folder, name)
        const text = await textOf(file)
        const part = text && (named || !section ? text : section(name, text))
        if (part) this.add(file, part)
      }
    }
  }

  private async readPackage(words: readonly string[], start: string): Promise<void> {
    const { prefix, script, rest } = packageCall(words)
    const folder = resolve(start, prefix ?? "")
    const found = script === undefined ? undefined : await nearestPackage(folder)
    const own = found && Object.hasOwn(found.scripts, script ?? "")
    // `yarn jest` and `pnpm exec jest` start a program.
    if (!own) return this.readCall(rest, folder)
    for (const name of withHooks(script)) {
      const text = found.scripts[name]
      if (typeof text !== "string" || !this.add(found.file, `${name}: ${text}`)) continue
      await this.readScript(text, dirname(found.file))
    }
  }

  /** False if that part is known already. */
  private add(file: string, part: string): boolean {
    const parts = this.parts.get(file) ?? new Set()
    const { size } = parts
    this.parts.set(file, parts.add(part.replaceAll("\r\n", "\n")))
    return parts.size > size
  }
}

async function nearestPackage(folder: string): Promise<{ file: string; scripts: Record<string, unknown> } | undefined> {
  const file = join(folder, "package.json")
  const text = await textOf(file)
  if (text === undefined) return dirname(folder) === folder ? undefined : nearestPackage(dirname(folder))
  return { file, scripts: Object(packageField(text, "scripts")) }
}

/** Undefined for what is no readable file of a script's size. */
async function textOf(file: string): Promise<string | undefined> {
  try {
    const stats = await stat(file)
    return stats.isFile() && stats.size <= LARGEST_FILE ? new TextDecoder().decode(await readFile(file)) : undefined
  } catch {
    return undefined
  }
}
