// Shell commands as syntax trees.
import type { Command, ParsedScript, SyntaxNode } from "unbash"

const LONGEST_SCRIPT = 20_000
const CHANGES_SHELL =
  /^(?:cd|pushd|popd|export|unset|set|setopt|shopt|source|\.|eval|exec|alias|trap|umask|ulimit|declare|typeset|readonly|read|mapfile|let|nvm|conda)$/

/** Bun and jiti both give a module a `require` that loads an ES module at once. Node 20's own does not. */
function unbash(): typeof import("unbash") {
  return require("unbash")
}

/** Undefined if the text is too long or too deep to parse. A syntax error is in the script's `errors`. */
export function parseShell(text: string): ParsedScript | undefined {
  if (text.length > LONGEST_SCRIPT) return undefined
  const { parse } = unbash()
  try {
    return parse(text)
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}

/** A node and those below it, in the order written. It looks only into the nodes that `enters` accepts. */
export function nodesIn(root: SyntaxNode, enters: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
  const { forEachChild } = unbash()
  const found: SyntaxNode[] = []
  const waiting = [root]
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    found.push(node)
    const children: SyntaxNode[] = []
    if (enters(node)) forEachChild(node, (child) => children.push(child))
    waiting.push(...children.reverse())
  }
  return found
}

/** The program and its arguments, without their quotes. */
export function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((word) => (word.type === "Word" ? word.value : word.text))] : []
}

/** Whether this leaves something in its shell for later lines, such as a folder, a variable or a background job. */
export function changesShell(root: SyntaxNode): boolean {
  const isSameShell = ({ type }: SyntaxNode) => type !== "Subshell" && type !== "Command"
  return nodesIn(root, isSameShell).some((node) => {
    if (node.type === "Statement") return node.background
    if (node.type !== "Command") return node.type === "Function"
    return !node.name || CHANGES_SHELL.test(node.name.value)
  })
}
