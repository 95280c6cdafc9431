// Files as they have been stored. Add samples, but never change one: people's files stay as they are too.
import { expect, test } from "bun:test"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { readChecklist } from "../../src/app/plans/import.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { replay } from "../../src/plan/history/history.ts"
import { toMarkdown } from "../../src/plan/markdown/export.ts"
import { planFolder } from "../../src/plan/paths.ts"
import { ROOT } from "../harness/home.ts"
import { useScratchHome } from "./support.ts"

useScratchHome()

const SAMPLES = join(ROOT, "test/samples/plan")
const text = (name, folder = SAMPLES) => readFileSync(join(folder, name), "utf8")

async function open(sessionID, ...endings) {
  cpSync(SAMPLES, planFolder(), { recursive: true })
  const store = new PlanStore(sessionID)
  const plan = await store.recordOutsideEdits()
  expect(plan.warning).toBeUndefined()
  expect(plan.tasks).toEqual(JSON.parse(text(`${sessionID}.json`)))
  for (const ending of endings) expect(text(sessionID + ending, planFolder())).toBe(text(sessionID + ending))
  return { ...plan, context: store.context.read() }
}

test("a plan of opencode2-tasks opens whole and unchanged", async () => {
  const { tasks, changes } = await open("opencode2-tasks", ".json")
  expect(replay(changes)).toEqual(tasks)
})

test("a plan with every field, kind of change and context entry opens whole and unchanged", async () => {
  const { changes, context } = await open("full", ".json", ".history.jsonl", ".context.jsonl")
  const lines = (name) =>
    text(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
  const entries = (kind) => lines("full.context.jsonl").filter(({ type }) => type === kind)
  expect(changes).toEqual(lines("full.history.jsonl"))
  expect(context).toMatchObject({ notes: entries("note"), prompts: entries("prompt"), undo: undefined })
  expect(context.gaveUp).toBe("3 tries changed nothing")
})

test("a checklist opens whole", async () => {
  expect(toMarkdown((await readChecklist(join(SAMPLES, "checklist.md"))).tasks)).toBe(text("checklist.md"))
})
