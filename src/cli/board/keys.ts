// What each key does on the board. Only the keys that apply to the selected session act.
import { answer, type PermissionDecision, type Reply, send, stop } from "../../app/steer.ts"
import { Refusal } from "../../common/errors.ts"
import { readAnswer } from "../../sessions/attention/answers.ts"
import { hide, readHidden, unhide } from "../../sessions/attention/hidden.ts"
import { isRunning, type Session } from "../../sessions/session.ts"
import { answeredLines } from "../render/request.ts"
import { titleOf } from "../render/session-words.ts"
import type { Board, RequestOnScreen } from "./board.ts"

export interface Action {
  /** As the footer names it. `keys` are those that it stands for, if it is not one itself. */
  key: string
  keys?: string[]
  /** Without one, the footer leaves the key out. */
  label?: string
  run(key: string): void
}

/** Runs a slow step, and shows the sentence that it returns or the error that it throws. */
export type Perform = (step: () => Promise<string>) => void

export function actionsFor(board: Board, perform: Perform): Action[] {
  const session = board.selected()
  if (!session) return []
  const { reading } = board
  const reply = (given: Reply) =>
    perform(async () => answeredLines(await answer(session.id, given, board.query)).join(" "))
  return [
    ...(reading ? [scrolling(reading)] : []),
    ...(reading?.request.kind === "permission" ? permissionActions(board, reading, reply) : []),
    ...(reading?.request.kind === "question" ? questionActions(board, reading, reply) : []),
    ...sessionActions(board, session, perform),
  ]
}

function scrolling(reading: RequestOnScreen): Action {
  const run = () => {
    const next = reading.top + reading.shown
    reading.top = next < reading.total ? next : 0
  }
  return { key: "space", run }
}

function permissionActions(board: Board, reading: RequestOnScreen, reply: (reply: Reply) => void): Action[] {
  const requestID = reading.request.id
  const decide = (decision: PermissionDecision) => () => {
    assertSettled(reading)
    if (decision !== "deny" && reading.seen < reading.total) {
      const advice = reading.shown > 0 ? "Press space to read the rest" : "Make the window larger"
      throw new Refusal(`Part of this request has not been on screen. ${advice}, then allow it.`)
    }
    reply({ requestID, decision, texts: [] })
  }
  const denyWithReason = () => {
    assertSettled(reading)
    const submit = (text: string) => reply({ requestID, decision: "deny", texts: [text] })
    board.input = { prompt: "Deny, and tell it:", text: "", submit }
  }
  return [
    { key: "a", label: "allow", run: decide("allow") },
    { key: "A", label: "always", run: decide("always") },
    { key: "d", label: "deny", run: decide("deny") },
    { key: "r", label: "deny and say why", run: denyWithReason },
  ]
}

function questionActions(board: Board, reading: RequestOnScreen, reply: (reply: Reply) => void): Action[] {
  const { id: requestID, questions = [] } = reading.request
  const question = questions[reading.answers.length]
  if (!question) return []

  const submit = (text: string) => {
    readAnswer(question, text) // A wrong answer is refused now, not after the last question.
    reading.answers.push(text)
    Object.assign(reading, { top: 0, seen: 0 })
    if (reading.answers.length === questions.length) reply({ requestID, texts: reading.answers.splice(0) })
  }
  const type = (text: string) => {
    board.input = { prompt: question.type === "multiselect" ? "Answers, with commas:" : "Answer:", text, submit }
  }
  const choose = (key: string) => {
    assertSettled(reading)
    // By its label: the options may themselves be numbers.
    const label = question.options[Number(key) - 1]?.label ?? key
    if (question.type === "multiselect") type(`${label}, `)
    else submit(label)
  }
  const dismiss = () => {
    assertSettled(reading)
    reply({ requestID, decision: "deny", texts: [] })
  }
  const keys = question.options.slice(0, 9).map((_, index) => String(index + 1))
  return [
    ...(keys.length > 0
      ? [{ key: keys.length > 1 ? `1-${keys.length}` : "1", keys, label: "choose", run: choose }]
      : []),
    { key: "r", label: "reply", run: () => type("") },
    { key: "d", label: "dismiss", run: dismiss },
  ]
}

function sessionActions(board: Board, session: Session, perform: Perform): Action[] {
  const { id, attention, state } = session
  const title = `"${titleOf(session)}"`
  const typeMessage = () => {
    const submit = (text: string) => perform(() => send(id, text, board.query).then(() => `Sent to ${title}.`))
    board.input = { prompt: "Send:", text: "", submit }
  }
  const confirmStop = () => {
    const submit = () => perform(() => stop(id, board.query).then(() => `Stopped ${title}.`))
    board.input = { prompt: `Stop ${title}? y or n`, text: "", submit, confirms: true }
  }
  return [
    ...(board.reading ? [] : [{ key: "r", label: "send a message", run: typeMessage }]),
    ...(isRunning(state) ? [{ key: "s", label: "stop", run: confirmStop }] : []),
    ...(attention ? [{ key: "h", label: "hide", run: () => hide(id, attention) }] : []),
    ...(!attention && readHidden(id).length > 0 ? [{ key: "h", label: "unhide", run: () => unhide(id) }] : []),
  ]
}

function assertSettled({ answerableAt, total }: RequestOnScreen): void {
  const isDrawn = Number.isFinite(total)
  if (!isDrawn || Date.now() < answerableAt)
    throw new Refusal("This request has only just come. Read it, and press the key again.")
}
