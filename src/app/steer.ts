// A person acts on a session from outside OpenCode: answers it, prompts it or stops it.
import { Refusal, Unavailable } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { truncate } from "../common/text.ts"
import { spelledOut, spelledOutLine } from "../common/unseen.ts"
import { count } from "../common/words.ts"
import { formAnswer } from "../sessions/attention/answers.ts"
import { type Form, type Permission, permissionRequest, questionRequest } from "../sessions/attention/request.ts"
import { markShown, readShown } from "../sessions/attention/shown.ts"
import type { StoredSession } from "../sessions/database/catalog.ts"
import type { Where } from "../sessions/database/locations.ts"
import { readPresence } from "../sessions/presence/presence.ts"
import { isAlive } from "../sessions/presence/process.ts"
import { Service } from "../sessions/service.ts"
import { isRunning, type State } from "../sessions/session.ts"
import { type SessionRequest, type Survey, withSurvey } from "../sessions/survey.ts"
import { followUntil } from "../sessions/watch/follow.ts"

/** Each action waits until its effect shows, so that a `wait` right after it is not misled. But no longer than this. */
const EFFECT_MS = 3000
const HOST_DECISIONS = { allow: "once", always: "always", deny: "reject" }

export type PermissionDecision = keyof typeof HOST_DECISIONS

export interface Reply {
  /** The request that the person has seen. Without it, exactly one must be open, and no other have been shown. */
  requestID?: string
  /** For a permission. `deny` also dismisses a question. */
  decision?: PermissionDecision
  /** The answers to a question, or the reason for a denial. */
  texts: readonly string[]
}

export interface Answered {
  request: SessionRequest
  answer: PermissionDecision | ReturnType<typeof formAnswer>
}

interface Target {
  service: Service
  stored: StoredSession
  /** The session, and the subagents that run below it. */
  family: string[]
  recorded: SessionRequest[]
  state: State
  /** The background commands that it has stopped to wait for. */
  awaited: string[]
}

export function answer(sessionID: string, reply: Reply, where: Where = {}): Promise<Answered> {
  return act(sessionID, where, async (target) => {
    const request = chooseRequest(await openRequests(target), reply)
    if (reply.requestID === undefined) refuseUnseen(sessionID, request, where)
    const answered = await (request.kind === "permission" ? decide : fillIn)(target.service, request, reply)
    markShown(sessionID, [], where.env)
    const isGone = (survey: Survey, now: StoredSession) => survey.requests(now).every(({ id }) => id !== request.id)
    await effect(sessionID, where, isGone)
    return { request, answer: answered }
  })
}

/** Returns the state that the session was in. If it was running, the text joins its turn. */
export function send(sessionID: string, text: string, where: Where = {}): Promise<State> {
  if (!text.trim()) throw new Refusal("The message is empty.")
  return act(sessionID, where, async ({ service, stored, state }) => {
    await service.call("POST", sessionID, ["prompt"], { text })
    if (!isRunning(state)) await effect(sessionID, where, (_, now) => now.turn.promptedAt !== stored.turn.promptedAt)
    return state
  })
}

/** Stops its background subagents too, and the commands that it waits for. Returns the state that the session was in. */
export function stop(sessionID: string, where: Where = {}): Promise<State> {
  return act(sessionID, where, async ({ service, stored, family, state, awaited }) => {
    // The end of a command wakes the agent, and only then can it be interrupted. A command may have ended just now.
    const { directory } = stored
    await Promise.allSettled(
      awaited.map((id) => service.request("DELETE", `/shell/${encodeURIComponent(id)}`, { directory })),
    )
    if (awaited.length > 0) await effect(sessionID, where, (_, now) => now.turn.promptedAt !== stored.turn.promptedAt)
    const hasStopped = () => effect(sessionID, where, (survey, now) => !isRunning(survey.state(now).state))
    // The subagents first: the end of one wakes its parent. That may take a moment, and need a second interrupt.
    for (const id of family.toReversed()) await service.call("POST", id, ["interrupt"])
    if (await hasStopped()) return state
    await service.call("POST", sessionID, ["interrupt"])
    if (await hasStopped()) return state
    throw new Unavailable("OpenCode's service was told to stop the session, but it seems to run on, perhaps elsewhere.")
  })
}

async function act<Result>(id: string, where: Where, action: (target: Target) => Promise<Result>): Promise<Result> {
  try {
    return await action(withSurvey(where, (survey) => targetOf(id, survey, where)))
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error
    throw new Unavailable(`${error.message} Use the session's own window, or open it: logbook resume ${id}`)
  }
}

function targetOf(id: string, survey: Survey, { env }: Where): Target {
  const stored = survey.catalog.get(id)
  if (!stored) throw new Refusal(`OpenCode has no session ${id}. Run \`logbook\` to list the sessions.`)
  if (stored.source !== "v2") throw new Unavailable("Only a session of OpenCode 2 can be reached from outside.")
  const service = Service.find(env)
  if (!service) throw new Unavailable("OpenCode 2's background service is not running.")
  // The service shares the database, and would start a second turn beside that process's.
  const presence = readPresence(id, env)
  if (presence && isRunning(presence.state) && presence.pid !== service.pid && isAlive(presence))
    throw new Unavailable(`The session runs in process ${presence.pid}, not in OpenCode's background service.`)
  const below = survey.running.filter((other) => survey.ancestors(other).includes(id))
  const { state } = survey.state(stored)
  return {
    service,
    stored,
    family: [id, ...below],
    recorded: survey.requests(stored),
    state,
    awaited: survey.awaits(stored)?.shellIDs ?? [],
  }
}

/** The service says which are open. The plugin's record of one is fuller: it has a command in one piece. */
async function openRequests({ service, family, recorded }: Target): Promise<SessionRequest[]> {
  const lists = family.map(async (sessionID) => {
    const [permissions, forms] = await Promise.all([
      service.call<Permission[]>("GET", sessionID, ["permission"]),
      service.call<Form[]>("GET", sessionID, ["form"]),
    ])
    const open = [...permissions.map((permission) => permissionRequest(permission)), ...forms.map(questionRequest)]
    return open.map((request) => recorded.find(({ id }) => id === request.id) ?? { ...request, sessionID })
  })
  return (await Promise.all(lists)).flat()
}

function chooseRequest(open: SessionRequest[], { requestID }: Reply): SessionRequest {
  const [first, second] = requestID === undefined ? open : open.filter(({ id }) => id === requestID)
  if (first && !second) return first
  const listed = open.map(({ id, text }) => `\n  ${id}  ${truncate(spelledOutLine(text), 200)}`).join("")
  if (second) throw new Refusal(`${count(open.length, "request")} are open. Name one with --request:${listed}`)
  if (requestID === undefined) throw new Refusal("The session asks nothing. To prompt it, use `logbook send`.")
  throw new Refusal(
    `Request ${quote(requestID)} is not open, so nothing was answered.${listed && ` Open now:${listed}`}`,
  )
}

function refuseUnseen(sessionID: string, request: SessionRequest, { env }: Where): void {
  if (readShown(sessionID, env)?.includes(request.id) !== false) return
  markShown(sessionID, [request], env)
  throw new Refusal(
    `The request that you were shown is no longer open, so nothing was answered. To answer this new one, run the command again:\n  ${spelledOutLine(request.text)}`,
  )
}

async function decide(service: Service, request: SessionRequest, reply: Reply): Promise<PermissionDecision> {
  const { id, sessionID, text, cut } = request
  const { decision, texts, requestID } = reply
  const shown = `\n  ${spelledOutLine(text)}`
  if (!decision) throw new Refusal(`It asks for a permission. Give --allow, --always or --deny:${shown}`)
  if (decision !== "deny") {
    if (texts.length > 0) throw new Refusal("Only --deny takes a text. To tell the agent more, use `logbook send`.")
    if (cut) throw new Refusal("This request is too long to show whole. Open the session to allow it.")
    if (requestID === undefined && spelledOut(text) !== text)
      throw new Refusal(`This request has hidden characters. If you mean to allow it, add --request ${id}:${shown}`)
  }
  const body = { decision: HOST_DECISIONS[decision], ...(texts.length > 0 && { message: texts.join(" ") }) }
  await service.call("POST", sessionID, ["permission", id, "reply"], body)
  return decision
}

async function fillIn(service: Service, request: SessionRequest, reply: Reply): Promise<Answered["answer"]> {
  const { id, sessionID, text, questions = [] } = request
  if (reply.decision === "deny" && reply.texts.length === 0) {
    await service.call("DELETE", sessionID, ["form", id])
    return "deny"
  }
  if (reply.decision || reply.texts.length === 0)
    throw new Refusal(`It asks a question. Give the answer as text, or --deny alone:\n  ${spelledOutLine(text)}`)
  const values = formAnswer(questions, reply.texts)
  await service.call("POST", sessionID, ["form", id, "reply"], { answer: values })
  return values
}

/** Whether it has shown in time. */
async function effect(
  id: string,
  where: Where,
  shows: (survey: Survey, now: StoredSession) => boolean,
): Promise<boolean> {
  const check = (survey: Survey) => {
    const stored = survey.stored(id)
    return !stored || shows(survey, stored) || undefined
  }
  return (await followUntil(where, check, EFFECT_MS)) ?? false
}
