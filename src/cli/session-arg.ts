// The SESSION argument: a unique part of an id or of a title, or `.` for this directory's latest session.
import { readdirSync } from "node:fs"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { projectOf } from "../common/project.ts"
import { plain, truncate } from "../common/text.ts"
import { count, some } from "../common/words.ts"
import { planFolder, sessionOfFile } from "../plan/paths.ts"
import { type Catalog, withCatalog } from "../sessions/database/catalog.ts"
import { databaseFiles, type Where } from "../sessions/database/locations.ts"
import { isInFolder } from "../sessions/list.ts"

const LIST_THEM = "Run `logbook` to list the sessions."
const MOST_LISTED = 6

/** Looks among the databases' sessions, and those that have only a plan file. */
export async function resolveSessionID(text: string, where: Where = {}): Promise<string> {
  if (!text.trim()) throw new Refusal(`The session id is empty. ${LIST_THEM}`)
  const planned = sessionsWithPlans()
  if (planned.includes(text)) return text

  return withCatalog(databaseFiles(where), (catalog) => {
    const id = text === "." ? latestHere(catalog, where) : (byID(text, catalog, planned) ?? byTitle(text, catalog))
    if (id) return id
    // It may well be in the file that could not be read.
    if (catalog.unreadable[0]) throw new Error(catalog.unreadable[0].message)
    if (text === ".") throw new Refusal(`This directory has no session. ${LIST_THEM}`)
    throw new Refusal(`No session has ${quote(text)} in its id${isID(text) ? "" : " or title"}. ${LIST_THEM}`)
  })
}

/** Undefined for a session that no database has. */
export function directoryOf(id: string): string | undefined {
  return withCatalog(databaseFiles({}), (catalog) => catalog.find(id)?.directory)
}

/** The latest session of this very directory, or else of its checkout. */
function latestHere(catalog: Catalog, { cwd = "." }: Where): string | undefined {
  const { worktree, subfolder } = projectOf(cwd)
  const inCheckout = isInFolder(worktree)
  const nearby = catalog
    .newest({ children: false, limit: 0 })
    .filter(({ directory }) => inCheckout(directory))
    .map(({ id, directory }) => ({ id, ...projectOf(directory) }))
    // A repository or worktree that lies inside this one is another checkout.
    .filter((session) => session.worktree === worktree)
  return (nearby.find((session) => session.subfolder === subfolder) ?? nearby[0])?.id
}

function byID(part: string, catalog: Catalog, planned: string[]): string | undefined {
  const matches = [...new Set([...catalog.idsContaining(part), ...planned.filter((id) => id.includes(part))])]
  if (matches.includes(part)) return part
  if (matches.length > 1) throw ambiguous(part, "ids", matches)
  return matches[0]
}

function byTitle(part: string, catalog: Catalog): string | undefined {
  if (isID(part)) return undefined
  const containing = catalog.titlesContaining(part)
  const whole = containing.filter(({ title }) => title.length === part.length)
  const matches = whole.length > 0 ? whole : containing
  const described = matches.map(({ id, title }) => `${id}  ${truncate(plain(title), 60)}`)
  if (matches.length > 1) throw ambiguous(part, "titles", described)
  return matches[0]?.id
}

/** A deleted session's id must not lead to another session whose title mentions it. */
function isID(text: string): boolean {
  return text.startsWith("ses_")
}

function ambiguous(part: string, where: "ids" | "titles", matches: string[]): Refusal {
  const sessions = count(matches.length, "session")
  const listed = some(matches, MOST_LISTED, "\n  ")
  return new Refusal(`${quote(part)} is in the ${where} of ${sessions}. Give more of one:\n  ${listed}`)
}

function sessionsWithPlans(): string[] {
  try {
    return readdirSync(planFolder()).flatMap(sessionOfFile)
  } catch {
    return [] // Reading the plan names the cause, if there is one.
  }
}
