// For text that must be shown whole, such as a command that a person is asked to allow. `plain` would drop parts of it.

/** Characters that a terminal obeys or does not draw: controls, overrides of the writing direction, zero-width ones. */
export const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

/** With each unseen character written out, as `<U+202E>`. Line breaks and tabs stay. */
export function spelledOut(text: string): string {
  return text.replace(UNSEEN, (character) => {
    if (character === "\n" || character === "\t") return character
    return `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`
  })
}

/** As `spelledOut`, on one line. */
export function spelledOutLine(text: string): string {
  return spelledOut(text)
    .trim()
    .replace(/\s+/g, (space) => (space.includes("\n") ? " ↵ " : " "))
}
