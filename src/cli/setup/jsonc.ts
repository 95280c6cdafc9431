// Edits of JSON with comments that leave every other character where it is. The library's own `modify` formats the
// lines that it touches, and drops the comments beside a value that it removes.
import { type JSONPath, type Node, parseTree } from "jsonc-parser"
import { isFields } from "../../common/loose.ts"

const STRING = /"(?:[^"\\]|\\.)*"/.source
const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//.source
/** OpenCode fills in `{env:NAME}` before it parses, so one may stand where a value should. */
const VARIABLE = /\{env:[^}]+\}/.source

/** A value as JSON on one line, spaced as people write it. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`
  if (!isFields(value)) return JSON.stringify(value)
  const members = Object.entries(value).map(([name, member]) => `${inline(name)}: ${inline(member)}`)
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}"
}

export function typeAt(text: string, path: JSONPath): Node["type"] | undefined {
  return nodeAt(text, path)?.type
}

/** The value as it is written. */
export function sourceAt(text: string, path: JSONPath): string | undefined {
  const node = nodeAt(text, path)
  return node && text.slice(node.offset, endOf(node))
}

/** The names in the object there. */
export function namesAt(text: string, path: JSONPath): string[] {
  const node = nodeAt(text, path)
  return node?.type === "object" ? (node.children ?? []).map(nameOf) : []
}

/** Whether an object or a list there holds nothing, not even a comment. */
export function isEmptyAt(text: string, path: JSONPath): boolean {
  return /^[[{]\s*[\]}]$/.test(sourceAt(text, path) ?? "")
}

export function hasComment(source: string): boolean {
  return withoutComments(source) !== source
}

/** Writes `source` as the value there. What is missing on the way is made, and an index past a list's end appends. */
export function setAt(text: string, path: JSONPath, source: string): string {
  const node = nodeAt(text, path)
  if (node) return splice(text, node.offset, endOf(node), source)
  const [above, step] = [path.slice(0, -1), path.at(-1)]
  if (step === undefined) return [text.trimEnd(), source, ""].filter((part, at) => part || at > 0).join(lineEnd(text))

  const [type, item] = typeof step === "number" ? ["array", source] : ["object", `${inline(step)}: ${source}`]
  const parent = nodeAt(text, above)
  if (parent?.type === type) return append(text, parent, item)
  return setAt(setAt(text, above, type === "array" ? "[]" : "{}"), path, source)
}

/** Removes the value there, with its name and its comma. */
export function removeAt(text: string, path: JSONPath): string {
  const node = nodeAt(text, path)
  const item = node?.parent?.type === "property" ? node.parent : node
  if (!item?.parent) return text
  const previous = item.parent.children?.findLast(({ offset }) => offset < item.offset)
  const after = commaAfter(text, item)
  const before = previous && after === undefined ? commaAfter(text, previous) : undefined
  const cut = cutOut(withoutComma(text, after), item.offset, endOf(item))
  return withoutComma(cut, before)
}

function append(text: string, container: Node, item: string): string {
  const last = container.children?.at(-1)
  const closer = endOf(container) - 1
  const end = text.slice(0, closer).trimEnd().length
  const comma = last && commaAfter(text, last)
  const added = comma === undefined ? item : `${item},`
  const isOnLines = text.slice(end, closer).includes("\n")
  const ownLine = () => {
    const isFirst = !last || lineStart(text, last.offset) <= container.offset
    const indent = isFirst ? indentAt(text, container.offset) + indentUnit(text) : indentAt(text, last.offset)
    return `${lineEnd(text)}${indent}${added}`
  }
  if (last) {
    const longer = splice(text, end, end, isOnLines ? ownLine() : ` ${added}`)
    return comma === undefined ? splice(longer, endOf(last), endOf(last), ",") : longer
  }
  if (isOnLines) return splice(text, end, end, ownLine())
  if (!container.parent) return splice(text, end, closer, ownLine() + lineEnd(text))
  return splice(text, end, closer, container.type === "array" ? item : ` ${item} `)
}

/** Takes the line along if nothing else is on it, and else the spaces that would be left over. */
function cutOut(text: string, from: number, to: number): string {
  const [before, after] = [text.slice(0, from), text.slice(to)]
  const startsLine = text.slice(lineStart(text, from), from).trim() === ""
  if (startsLine && /^[ \t]*\r?\n/.test(after)) return before.replace(/[ \t]*$/, "") + after.replace(/^.*\r?\n/, "")
  if (startsLine || /[[{]$/.test(before)) return before + after.replace(/^[ \t]*/, "")
  return before.replace(/[ \t]*$/, "") + after
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const asNumber = (part: string) => (part.startsWith("{") ? "1".repeat(part.length) : part)
  const json = text.replace(/^\ufeff/, " ").replace(RegExp(`${STRING}|${COMMENT}|${VARIABLE}`, "g"), asNumber)
  return path.reduce(childOf, parseTree(json, [], { allowTrailingComma: true }))
}

/** Of two members with one name, the later counts. */
function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === "number") return node?.type === "array" ? node.children?.[step] : undefined
  return node?.type === "object" ? node.children?.findLast((each) => nameOf(each) === step)?.children?.[1] : undefined
}

function nameOf(property: Node): string {
  return property.children?.[0]?.value
}

function commaAfter(text: string, node: Node): number | undefined {
  const found = /^\s*,/.exec(withoutComments(text.slice(endOf(node))))
  return found ? endOf(node) + found[0].length - 1 : undefined
}

function withoutComma(text: string, at: number | undefined): string {
  return at === undefined ? text : splice(text, at, at + 1, "")
}

/** Spaces stand in their place, so that offsets hold. */
function withoutComments(text: string): string {
  return text.replace(RegExp(`${STRING}|${COMMENT}`, "g"), (part) => (part[0] === '"' ? part : " ".repeat(part.length)))
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function splice(text: string, from: number, to: number, added: string): string {
  return text.slice(0, from) + added + text.slice(to)
}

function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf("\n") + 1
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? ""
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
}

function lineEnd(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n"
}
