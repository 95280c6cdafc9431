import { existsSync } from "node:fs"
import { resolve } from "node:path"
import { type Command, InvalidArgumentError } from "commander"
import { mainDatabase, projectDatabase } from "../../sessions/database/locations.ts"
import { hasLabel, LABELS, type Label } from "../../sessions/label.ts"
import { DEFAULT_LIMIT, type Listing, list, type Query, tally, tallyAll } from "../../sessions/list.ts"
import type { Session } from "../../sessions/session.ts"
import type { SessionEvent } from "../../sessions/watch/watch.ts"
import { examples, type ProjectFlags, projectOption } from "../options.ts"
import { columns, EXIT, paint, print, printJSON, warn } from "../output.ts"
import { changeLog } from "../render/change-log.ts"
import { sessionTable } from "../render/session-table.ts"
import { tallyText, UNCONFIRMED } from "../render/session-words.ts"

interface Flags extends ProjectFlags, Pick<Query, "dir" | "search" | "children"> {
  state?: Label[]
  limit: number
  watch?: boolean
}

export function addSessions(program: Command): void {
  program
    .command("sessions")
    .description("list the sessions of all projects (the default)")
    .option("--dir <dir>", "only sessions in this directory or below it")
    .option("--state <states>", `only these, separated by commas: ${LABELS.join(", ")}`, parseStates)
    .option("--search <words>", "only sessions with these words in their title, directory, id or a task")
    .option("--children", "also subagents' sessions")
    .option("--limit <count>", "at most this many; 0 is all", parseLimit, DEFAULT_LIMIT)
    .addOption(projectOption())
    .option("--watch", "show a live board; with --json, stream events")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("logbook --state waiting,error", "logbook --dir . --search parser", "logbook --watch"),
    )
    .action(async ({ state, project = [], watch, json, ...filters }: Flags) => {
      const query = { ...filters, states: state, projects: project }
      for (const file of project.map((directory) => projectDatabase(resolve(directory)))) {
        if (!existsSync(file)) warn(`There is no ${file}. Only the old Go OpenCode kept a database in each project.`)
      }
      if (!watch) printListing(await listWithProof(query), query, json)
      else if (!json && process.stdin.isTTY && process.stdout.isTTY)
        await (await import("../board/run.ts")).runBoard(query)
      else (await import("../../sessions/watch/watch.ts")).watch(json ? printEventJSON : eventPrinter(), query)
    })
}

/** Only a plan that seems unverified is worth the wait for git. */
async function listWithProof(query: Query): Promise<Listing> {
  const { states } = query
  // Such a plan may turn out to be finished.
  const listing = list({ ...query, states: states?.includes("finished") ? [...states, "unverified"] : states })
  if (!listing.sessions.some(({ plan }) => plan?.unverified)) return listing
  const { withPresentProof } = await import("../../app/proof/session-proof.ts")
  const sessions: Session[] = []
  for (const session of listing.sessions)
    sessions.push(session.plan?.unverified ? await withPresentProof(session) : session)
  return { ...listing, sessions: sessions.filter((session) => hasLabel(session, states)) }
}

function printListing(listing: Listing, query: Query, json?: boolean): void {
  const { sessions, unreadable } = listing
  if (json) printJSON(sessions)
  else if (sessions.length > 0) {
    const table = sessionTable(sessions, columns())
    print(process.stdout.isTTY ? [...header(sessions, query), ...table, ...footnotes(sessions, query)] : table)
  }
  for (const { message } of unreadable) warn(message)
  if (unreadable.length > 0) process.exitCode = EXIT.failed
  else if (sessions.length === 0) warn(whyEmpty(listing, query))
}

function header(sessions: readonly Session[], query: Query): string[] {
  const counts = sessions.length === query.limit ? tallyAll(query).counts : tally(sessions)
  return counts.attention + counts.working > 0 ? [tallyText(counts)] : []
}

function footnotes(sessions: readonly Session[], { limit }: Query): string[] {
  return [
    ...(sessions.some(({ confirmed }) => !confirmed) ? [UNCONFIRMED] : []),
    ...(limit && sessions.length === limit ? [`Stopped at ${limit}. --limit 0 lists all.`] : []),
  ].map((note) => paint("dim", note))
}

function whyEmpty({ databases }: Listing, { dir, search, states }: Query): string {
  if (databases.length === 0) {
    return `No sessions: there is no database at ${mainDatabase()}. Start \`opencode\` once, or set OPENCODE_DB.`
  }
  return dir || search || states ? "No session matches." : "No sessions yet. Start one with `opencode`."
}

function printEventJSON(event: SessionEvent): void {
  if (event.type === "unreadable") warn(event.message)
  printJSON(event, { oneLine: true })
}

/** Without a terminal there is no board, so each change gets a line. */
function eventPrinter(): (event: SessionEvent) => void {
  const linesFor = changeLog()
  return (event) => (event.type === "unreadable" ? warn(event.message) : print(linesFor(event)))
}

function parseStates(text: string, earlier: Label[] = []): Label[] {
  const states = text.split(",").map((word) => {
    const state = LABELS.find((known) => known === word.trim().toLowerCase().replace(/\?$/, ""))
    if (!state) throw new InvalidArgumentError(`The states are ${LABELS.join(", ")}.`)
    return state
  })
  return [...earlier, ...states]
}

function parseLimit(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number; 0 lists all.")
  return Number(text)
}
