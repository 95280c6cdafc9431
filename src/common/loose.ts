// Reads values as models really send them: stringified, lone, blank, or under another spelling of the key.
import { createRequire } from "node:module"
import { messageOf, Refusal } from "./errors.ts"
import { clip } from "./words.ts"

export type Fields = Record<string, unknown>

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "")
}

/** `In-Progress`, `in_progress` and `inProgress` all give `inprogress`. */
export function spelling(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
}

/** A lookup from any spelling of a word or of its synonyms (separated by spaces) to the word. */
export function vocabulary<Word extends string>(synonyms: Record<Word, string>): (word: string) => Word | undefined {
  const words = new Map<string, Word>()
  for (const word of Object.keys(synonyms) as Word[]) {
    for (const synonym of [word, ...synonyms[word].split(" ").filter(Boolean)]) words.set(spelling(synonym), word)
    words.set(word, word) // Most input is spelled our way, and is found at once.
  }
  return (word) => words.get(word) ?? words.get(spelling(word))
}

export function asText(value: unknown): string | undefined {
  if (typeof value === "number" && Number.isFinite(value)) return String(value)
  return typeof value === "string" ? value.trim() || undefined : undefined
}

// "[x] Ship it", "[1] Read" and "{name} is wrong" are prose; these openings are not.
const LIST_OPENING = /^\[(?:\s|\\[nrt])*(?:\\?["']|[{[]|\]$|$|(?:-?[\d.]+|null)\s*(?:,|\]$|$))/
const OBJECT_OPENING = /^\{(?:\s|\\[nrt])*(?:\\?["']|\w+\s*:|\}$|$)/
const ENCODED_TWICE = /^"(?:\[\s*[{\]\\]|\{\s*[}\\])/

/** Parses a value that was sent as JSON text. Broken JSON is refused: completing it would silently drop its end. */
export function unstring(value: unknown, name: string): unknown {
  if (typeof value !== "string") return value
  const text = unfenced(value.trim())
  if (["null", "None", "undefined"].includes(text)) return null
  if (![LIST_OPENING, OBJECT_OPENING, ENCODED_TWICE].some((opening) => opening.test(text))) return value
  return unstring(parseJSON(text) ?? parseLoosely(text, name), name)
}

/** The text that is meant by one that was escaped once too often, such as with a backslash and an n for a line end. */
export function unescaped(text: string): string | undefined {
  const meant = text.includes("\\")
    ? parseJSON(`"${text.replace(/\\.|"/g, (part) => (part === '"' ? '\\"' : part))}"`)
    : undefined
  return typeof meant === "string" ? meant : undefined
}

/** Undefined for anything but valid JSON. */
export function parseJSON(text: string | null | undefined): unknown {
  try {
    return text ? JSON.parse(text) : undefined
  } catch {
    return undefined
  }
}

/** The lenient parser is slow, and no model writes more than this at once. */
const LONGEST_LOOSE_TEXT = 500_000
const PYTHON_WORDS: Record<string, string> = { True: "true", False: "false", None: "null" }
const STRING_OR_PYTHON_WORD = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\b(?:True|False|None)\b/gs

/** Reads JSON as Python or JavaScript spell it, or escaped once too often. */
function parseLoosely(text: string, name: string): unknown {
  const cutOff = `${name} is cut-off or broken JSON (${quote(text.slice(-40))} at its end). Send it whole.`
  if (text.length > LONGEST_LOOSE_TEXT) throw new Refusal(cutOff)
  const source = text.replace(STRING_OR_PYTHON_WORD, (part) => PYTHON_WORDS[part] ?? part)
  // Only input that is not JSON gets here, so the lenient parser is not loaded before.
  const JSON5: typeof import("json5") = createRequire(import.meta.url)("json5")
  try {
    // NaN and Infinity could not be stored as numbers.
    return JSON5.parse(source, (_, value) =>
      typeof value === "number" && !Number.isFinite(value) ? `${value}` : value,
    )
  } catch (error) {
    const meant = parseJSON(unescaped(text) ?? "")
    if (meant !== undefined) return meant
    const fault = /invalid character '(?!\\\\').*/.exec(messageOf(error))?.[0]
    throw new Refusal(fault ? `${name} is broken JSON (${fault}). Send it as plain JSON.` : cutOff)
  }
}

/** Without a code fence around it, whose end may be cut off. */
function unfenced(text: string): string {
  const opening = /^```(?:json)?/i.exec(text)?.[0]
  return opening ? text.slice(opening.length).replace(/```$/, "").trim() : text
}

/** A value as a message may show it. */
export function quote(value: unknown): string {
  try {
    return clip(JSON.stringify(value) ?? "nothing", 60)
  } catch {
    return "a deeply nested value"
  }
}
