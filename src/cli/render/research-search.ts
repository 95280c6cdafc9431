// `logbook research --search`: what the agent's `research_recall` would find, with when and where it was logged.
import { Refusal } from "../../common/errors.ts"
import { atOnce } from "../../common/slices.ts"
import type { Notebook } from "../../research/notebook/notebook.ts"
import type { PageSection } from "../../research/present/page.ts"
import { joined } from "../../research/present/phrases.ts"
import { findMatches, readQuery } from "../../research/present/recall.ts"

interface Match {
  kind: string
  text: string
  ts: string | null
  session_id: string | null
}

interface Search {
  /** Nothing has all of the words. */
  isPartial: boolean
  kinds: { title: string; matches: Match[]; more: number }[]
}

/** At most `most` of each kind. */
export function search(notebook: Notebook, words: string, most: number): Search {
  const query = readQuery({ query: words })
  if (!query) throw new Refusal("--search takes the words to look for.")
  const { sections, isPartial } = atOnce(findMatches(notebook, query))
  const kinds = sections.map(({ title, size, line, stamp }) => {
    const matches = Array.from({ length: Math.min(size, most) }, (_, index) => {
      const { ts = null, session_id = null } = stamp(index) ?? {}
      return { kind: title.toLowerCase(), text: line(index), ts, session_id }
    })
    return { title, matches, more: size - matches.length }
  })
  return { isPartial, kinds }
}

export function searchSections({ kinds }: Search): PageSection[] {
  return kinds.map(({ title, matches, more }) => ({
    title,
    more,
    rows: matches.map(({ text, ts, session_id }) => {
      const detail = joined(" · ", ts !== null && localTime(ts), session_id ?? false)
      return { mark: "•", tone: "muted", text, detail, depth: 0 }
    }),
  }))
}

/** Swedish is the locale that writes `2026-03-08 22:14`. */
function localTime(ts: string): string {
  return new Date(ts).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })
}
