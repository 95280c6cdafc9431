import { UNSEEN } from "./unseen.ts"

/** Text as one word of a POSIX shell, for a command that a person copies. */
export function shellWord(word: string): string {
  if (/^[\w@%+:,./-]+$/.test(word)) return word
  if (word.search(UNSEEN) < 0) return `'${word.replaceAll("'", "'\\''")}'`
  // A terminal would obey such a character, so the shell's $'…' spells it out.
  const bytes = (character: string) => Buffer.from(character).toString("hex").replace(/../g, "\\x$&")
  return `$'${word.replace(/['\\]/g, bytes).replace(UNSEEN, bytes)}'`
}
