// Sends input far past each limit, and prints the answers. The limits test runs it on Node with little memory.
import { mkdirSync, truncateSync, writeFileSync } from "node:fs"
import { load } from "../../node/load.js"

const { readEdit } = await load("src/plan/input/read-edit.ts")
const { applyEdit } = await load("src/plan/edit/apply.ts")
const { readChecklist } = await load("src/app/plans/import.ts")
const { planFiles, planFolder } = await load("src/plan/paths.ts")
const { readPlan } = await load("src/plan/reader.ts")

const MILLION = 1_000_000
const many = (length, make) => Array.from({ length }, (_, n) => make(n))
const call = (input) => `${applyEdit([], readEdit(input)).tasks.length} tasks`
const file = planFiles("s").plan
mkdirSync(planFolder(), { recursive: true })

function saved(content, size) {
  writeFileSync(file, content)
  if (size) truncateSync(file, size)
  return file
}
const planFile = (...args) => saved(...args) && readPlan("s").warning
const checklist = async (...args) => `${(await readChecklist(saved(...args))).tasks.length} tasks`

const cases = {
  tasks: () => call({ tasks: many(MILLION, () => "a") }),
  updates: () => call({ update: many(MILLION, () => ({ id: "a" })) }),
  removals: () => call({ remove: many(MILLION, () => "a") }),
  children: () => call(many(2000, () => ({ summary: "a", children: many(100, () => "b") }))),
  nesting: () => call({ tasks: `${'{"summary":"a","children":'.repeat(50_000)}"b"${"}".repeat(50_000)}` }),
  brackets: () => call({ tasks: `${"[".repeat(50_000)}${"]".repeat(50_000)}` }),
  text: () => call([{ id: "a", summary: "a", note: "x".repeat(20 * MILLION) }]),
  prose: () => call({ tasks: "a\n".repeat(5 * MILLION) }),
  chain: () => call(many(2000, (n) => ({ id: `T${n}`, summary: "a", depends_on: [`T${n + 1}`] }))),
  planBytes: () => planFile("[", 2 ** 32),
  planTasks: () => planFile(JSON.stringify(many(MILLION, () => "a"))),
  planGarbage: () => planFile("[@".repeat(MILLION)),
  listBytes: () => checklist("- a", 2 ** 32),
  listItems: () => checklist("- a\n".repeat(MILLION)),
  listLevels: () => checklist(many(2000, (n) => `${" ".repeat(n)}- a\n`).join("")),
  listLine: () => checklist(`- ${"**a <!-- ` [".repeat(600_000)}`),
  listNote: () => checklist(`- a\n${"  > b\n".repeat(MILLION)}`),
  listLongNote: () => checklist(`- a\n${"  > b\n".repeat(40_000)}`),
}

const answers = {}
for (const [name, attempt] of Object.entries(cases)) {
  try {
    answers[name] = await attempt()
  } catch (error) {
    answers[name] = error.message
  }
}
console.log(JSON.stringify(answers))
