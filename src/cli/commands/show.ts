import type { Command } from "commander"
import { readPlanWithClaims } from "../../app/plans/read.ts"
import { withPresentProof } from "../../app/proof/session-proof.ts"
import { findings } from "../../app/research/load.ts"
import { storedSession } from "../../app/work/session-work.ts"
import { readTaskFacts, withStandings } from "../../app/work/task-facts.ts"
import { plain, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { count, dollars } from "../../common/words.ts"
import { readContinuation } from "../../plan/continuation.ts"
import { planFiles } from "../../plan/paths.ts"
import { counts } from "../../plan/present/describe.ts"
import { notebookJSON } from "../../research/present/export.ts"
import { markShown } from "../../sessions/attention/shown.ts"
import type { Where } from "../../sessions/database/locations.ts"
import type { Session, Source } from "../../sessions/session.ts"
import { type SessionRequest, withSurvey } from "../../sessions/survey.ts"
import { examples, type ProjectFlags, projectOption, SESSION } from "../options.ts"
import { columns, paint, print, printJSON, warn } from "../output.ts"
import { planLines } from "../render/plan.ts"
import { attentionLines, lastWordsLines, requestLines } from "../render/request.ts"
import { sessionTable } from "../render/session-table.ts"
import { age, budgetLine, stateStyle, stateText, titleOf, UNCONFIRMED } from "../render/session-words.ts"
import { resolveSessionID } from "../session-arg.ts"
import { notebookLines } from "./research.ts"

const INDENT = "  "
const LAST_WORDS_LINES = 20
const HOSTS: Record<Source, string> = { v2: "OpenCode 2", v1: "OpenCode 1", legacy: "the old Go OpenCode" }

export function addShow(program: Command): void {
  program
    .command("show")
    .description("show what a session needs, and its plan, subagents and findings")
    .argument("<session>", SESSION)
    .addOption(projectOption())
    .option("--json", "print JSON")
    .addHelpText("after", examples("logbook show uF3lvS", "logbook show uF3lvS --json"))
    .action(async (part: string, { project, json }: ProjectFlags) => {
      const where = { projects: project }
      const {
        session: listed,
        children,
        requests,
        lastWords,
        awaits,
      } = family(await resolveSessionID(part, where), where)
      const session = listed.plan?.unverified ? await withPresentProof(listed) : listed
      const plan = readPlanWithClaims(session.id)
      const { tasks, warning } = plan
      if (warning) warn(plan.file?.unreadable ? warning : `${warning}\n  ${planFiles(session.id).plan}`)
      if (plan.file?.warning) warn(plan.file.warning)
      const notebook = findings(session.directory, session.id)
      const { count: skipped } = notebook.skipped
      if (skipped > 0)
        warn(`Skipped ${count(skipped, "unreadable line")} of the journals. \`logbook research\` locates them.`)
      const facts = await readTaskFacts(session.id, plan, session.directory)
      markShown(session.id, requests)
      if (json)
        return printJSON({
          ...session,
          requests,
          lastWords: lastWords ?? null,
          tasks: withStandings(tasks, facts),
          children,
          findings: notebookJSON(notebook),
        })

      const room = columns() - INDENT.length
      const words = lastWords ? lastWordsLines(lastWords, room, LAST_WORDS_LINES) : []
      const research = notebookLines(notebook, columns())
      print([
        ...details(session, awaits),
        ...section(
          "Needs you",
          requests.length > 0 ? needs(session, requests, room) : attentionLines(session, room, words),
        ),
        ...section("Last words", session.attention?.kind === "unfinished" ? [] : words),
        ...section(`Plan: ${counts(tasks).replace(/\.$/, "")}`, planLines(tasks, room, facts)),
        ...section("Subagents", children.length > 0 ? sessionTable(children, room) : []),
        ...(research.length > 0 ? ["", ...research] : []),
      ])
    })
}

interface Family {
  session: Session
  children: Session[]
  requests: SessionRequest[]
  lastWords?: string
  /** The background commands that it waits for. */
  awaits?: string
}

function family(id: string, where: Where): Family {
  return withSurvey(where, (survey) => {
    const stored = storedSession(survey.catalog, id)
    const children = survey.catalog.childrenOf(id).flatMap((child) => survey.describe(child) ?? [])
    return {
      session: survey.session(stored),
      children,
      requests: survey.requests(stored),
      lastWords: survey.lastWords(stored),
      awaits: survey.awaits(stored)?.text,
    }
  })
}

function details(session: Session, awaits: string | undefined): string[] {
  const {
    id,
    confirmed,
    directory,
    branch,
    parentID,
    source,
    messages,
    cost,
    subagentCost,
    budget,
    createdAt,
    updatedAt,
  } = session
  const continued = readContinuation(id)
  const fact = (name: string, value: string) => `${INDENT}${paint("dim", name.padEnd(11))}${value}`
  return [
    ...wrap(titleOf(session), columns()).map((line) => paint("bold", line)),
    fact("State", paint(stateStyle(session), stateText(session))),
    ...(awaits ? [fact("Waits for", spelledOutLine(awaits))] : []),
    fact("Session", `${plain(id)}, in ${HOSTS[source]}`),
    ...(parentID ? [fact("Parent", plain(parentID))] : []),
    ...(continued
      ? [fact("Continued", plain(`in ${continued.title ?? "another session"} (${continued.sessionID})`))]
      : []),
    fact("Directory", plain(branch ? `${directory}, on ${branch}` : directory)),
    fact("Activity", `started ${age(createdAt)} ago, updated ${age(updatedAt)} ago`),
    fact(
      "Usage",
      count(messages, "message") +
        (cost > 0 ? `, ${dollars(cost)}` : "") +
        (subagentCost ? `, and ${dollars(subagentCost)} by subagents` : ""),
    ),
    ...(budget ? [fact("Budget", budgetLine(budget))] : []),
    ...(confirmed ? [] : wrap(UNCONFIRMED, columns() - INDENT.length).map((line) => INDENT + paint("dim", line))),
  ]
}

function needs(session: Session, requests: SessionRequest[], room: number): string[] {
  return requests.flatMap((request, index) => {
    const how = request.kind === "permission" ? "--allow" : "TEXT"
    const command = `logbook answer ${plain(session.id)} --request ${plain(request.id)} ${how}`
    return [
      ...(index > 0 ? [""] : []),
      ...requestLines(request, room),
      ...(session.source === "v2" ? [paint("dim", command)] : []),
    ]
  })
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", paint("bold", heading), ...lines.map((line) => INDENT + line)] : []
}
