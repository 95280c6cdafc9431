// The real board, in a real terminal, on OpenCode 2's real background service.
import { afterAll, afterEach, beforeAll, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { logbook, logbookCommand } from "../harness/cli.ts"
import { startHost } from "../harness/host.ts"
import { call, textOf } from "../harness/model.ts"
import { KEYS, openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { update } from "../host/helpers.ts"
import { askingForChanges, begin, edit, permissionOf, shell, working } from "../sessions/scenes.ts"
import { stageSevenKinds } from "../sessions/seven-kinds.ts"

let host
let board
beforeAll(async () => {
  host = await startHost({ service: true, config: askingForChanges(2) })
})
afterEach(() => board.close())
afterAll(() => host.stop())

const session = (id) => adapter.describe(id, { env: host.home.env })
const lastHeard = (id) => textOf(host.model.rounds(id).at(-1).messages.at(-1))
const pasted = (text) => `\x1b[200~${text}\x1b[201~`

function openBoard(flags = [], size = { cols: 80, rows: 24 }) {
  board = openTerminal(logbookCommand(["--watch", ...flags], "node"), {
    cwd: host.project,
    env: host.home.env,
    ...size,
  })
}

/** The board on one session alone, once that asks for something. */
async function boardOn(title, replies) {
  const id = await begin(host, title, replies)
  await until(() => session(id).attention)
  openBoard(["--search", title])
  await board.shows("It asks")
  return id
}

async function selectFirst(title) {
  board.type("\x1b[H")
  await board.shows(`─ ${title} ─`)
}

test("all seven kinds show at once, and each is dealt with from the board", async () => {
  const ids = await stageSevenKinds(host)
  for (const args of [[], ["--watch"]]) {
    board = openTerminal(logbookCommand([...args, "--limit", "2"]), { cwd: host.project, env: host.home.env })
    await board.shows("7 need you · 1 working") // Also those that the limit leaves out.
    await board.close()
  }
  openBoard([], { cols: 160, rows: 40 })
  await board.shows("7 need you · 1 working")
  const labels = board
    .lines()
    .slice(2, 11)
    .map((line) => line.slice(4).split(" ")[0])
  expect(labels.slice(0, 2)).toEqual(["waiting", "waiting"])
  expect(labels.slice(2, 7).sort()).toEqual(["blocked", "crashed", "error", "looping", "retrying"])
  expect(labels.slice(7)).toEqual(["working", "finished"])
  await until(() => board.raw().includes("\x1b]2;(7) Logbook"))
  expect(board.raw()).not.toContain("\x07")

  const dealWith = {
    async permission(id) {
      await board.shows(/│ rm -rf dist && ls[\s\S]*\[~\] T3 Rebuild from scratch/)
      board.type("a")
      await until(() => !existsSync(join(session(id).directory, "dist")))
      await hideUnfinished()
    },
    async question(id) {
      await board.shows("2. Postgres: Already there")
      board.type("2")
      await until(() => lastHeard(id).includes('="Postgres"'))
      await hideUnfinished()
    },
    async blocked(id) {
      await board.shows("│ Run it on staging: Needs the staging password")
      host.model.script(id, [update("T2", "done")])
      board.type(`rIt is in the vault, qa${KEYS.enter}`)
      await until(() => JSON.stringify(host.model.rounds(id).at(-1)).includes("It is in the vault, qa"))
    },
    async error() {
      await board.shows("│ Scripted failure")
      board.type("h")
      await board.shows("h unhide")
    },
    async crashed(id) {
      board.type(`rCarry on${KEYS.enter}`)
      await until(() => session(id).state === "idle")
    },
    async looping(id) {
      await board.shows("│ sh test.sh (failed 7 times in a row)")
      await stop(id)
    },
    retrying: stop,
  }
  /** Once it has its answer, the scripted agent stops with tasks open. */
  async function hideUnfinished() {
    await board.shows(/It has stopped with tasks open.*\n +│ Done\./)
    board.type("h")
  }
  async function stop(id) {
    board.type("s")
    await board.shows("y or n")
    board.type("y")
    await until(() => session(id).state === "interrupted")
  }

  for (let left = 7; left > 0; left--) {
    await board.shows(`${left} need`)
    const [{ id, title, attention }] = adapter.list({ env: host.home.env }).sessions
    expect(ids[attention.kind]).toBe(id)
    await selectFirst(title)
    await dealWith[attention.kind](id)
    await until(() => session(id).attention === null && session(id).state !== "working")
  }
  await board.shows(/Logbook {2}1 working/)
  expect(session(ids.error).state).toBe("error")
  expect((await logbook(["status"], { env: host.home.env })).stdout).toBe("1 working\n")
}, 240_000)

test("a patch that does not fit is allowed only once all of it has been on screen", async () => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}`).join("\n")
  const id = await boardOn("Long patch", [edit("README.md", "# project", lines)])
  board.type("a")
  await board.shows("has not been on screen")
  expect(await host.permissions(id)).toHaveLength(1)
  board.type(" ")
  await board.shows("+line 20")
  board.type("a")
  await until(() => readFileSync(join(host.project, "README.md"), "utf8").includes("line 20"))
})

test("control characters in a command are spelled out, and a paste presses no key", async () => {
  const id = await boardOn("Disguised", [shell(host, "rm -f 'a\x1b[2K\rls\u202e'")])
  await board.shows("│ rm -f 'a<U+001B>[2K<U+000D>ls<U+202E>'")
  board.type(`${pasted("a A")}r${pasted("Not that\rone")}`)
  await board.shows("Deny, and tell it: Not that ↵ one")
  expect(await host.permissions(id)).toHaveLength(1)
  board.type(KEYS.enter)
  await until(() => lastHeard(id).includes("Not that"))
})

test("a reply goes to the request that was shown, not to one that has taken its place", async () => {
  const id = await boardOn("Replaced", [shell(host, "rm -f first"), shell(host, "rm -f second")])
  board.type("rNo")
  await board.shows("tell it: No")
  await host.permit(id, await permissionOf(host, id), "once")
  await board.shows("│ rm -f second")
  board.type(KEYS.enter)
  await board.shows("is not open, so nothing")
  expect(await host.permissions(id)).toMatchObject([{ resources: ["rm -f second"] }])
  await host.interrupt(id)
})

test("several questions are answered one after another", async () => {
  const options = ["10", "1", "Many"].map((label) => ({ label, description: "" }))
  const questions = [
    { header: "A", question: "How many?", options },
    { header: "B", question: "Which ones?", options, multiple: true },
  ]
  const id = await boardOn("Two questions", [call("question", { questions })])
  board.type("1")
  await board.shows("Question 2 of 2")
  board.type(`2many${KEYS.enter}`)
  await until(() => session(id).state === "idle")
  expect(lastHeard(id)).toContain('"How many?"="10", "Which ones?"="1, Many"')
})

test("a new attention rings once and raises a notification, also for a crash, which nothing can answer", async () => {
  await working(host, "Ringing")
  openBoard(["--search", "Ringing"])
  await board.shows("● working")
  await host.kill()
  await board.shows("✗ crashed")
  expect(board.raw()).toContain("\x07\x1b]9;Crashed: Ringing. In project")
  board.type(`rHello${KEYS.enter}`)
  await board.shows("background service is not running")
  expect(board.raw().split("\x07")).toHaveLength(2)
})
