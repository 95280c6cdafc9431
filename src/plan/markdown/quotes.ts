// Quotes and callouts: the `>` signs in front of a line.

/** The line's start up to its last `>` and the space behind that. Empty if the line is not quoted. */
export function quoteOf(line: string): string {
  return /^[ \t>]*> ?/.exec(line)?.[0] ?? ""
}

/** The line with its indentation, both before and within the quote. */
export function unquoted(line: string): string {
  const quote = quoteOf(line)
  return quote ? quote.replace(/> ?/g, "") + line.slice(quote.length) : line
}

/** In columns. */
export function indentOf(line: string): number {
  return line.slice(0, line.length - line.trimStart().length).replaceAll("\t", "    ").length
}
