// An agent's Markdown as markup. HTML in it stays text, and an image becomes a link, so that nothing is loaded.
import { micromark } from "micromark"
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table"
import { Html, withoutControls } from "./html.ts"

const AS_TEXT = { disable: { null: ["htmlFlow", "htmlText", "labelStartImage"] } }

export function markdownHTML(text: string): Html {
  const markup = micromark(text, { extensions: [gfmTable(), AS_TEXT], htmlExtensions: [gfmTableHtml()] })
  // Its headings must not pass for the page's own.
  return new Html(withoutControls(markup).replace(/<(\/?)h\d>/g, "<$1h5>"))
}
