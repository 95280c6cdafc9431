// The five sessions that release 0.2 had when it wrote the samples, and that the tests have again.
import { join } from "node:path"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { setPlan, task } from "../../host/helpers.ts"
import { landmarksOf } from "../story.ts"

export const PRICE = { input: 3, output: 15 }
export const ROLES = ["researcher", "starter", "owner", "sharer", "taker"]

const SPEC = `# Lexer

- [ ] T001 Write the lexer
  - check: \`test -s lexer.txt\`
- [ ] T002 Report positions
- [ ] T003 Recover from errors
- [ ] T004 Describe the tokens
`

export const benchmark = (length, time) => `echo "length ${length}"\necho "time: ${time} ms"\n`
const save = (path, content) => call("write", { path, filePath: path, content })
const done = (id) => call("tasks", { done: id })

/**
 * `asPerson` gets the arguments of a `logbook` command, and `whileWorking` runs in the middle of the last turn.
 * Returns each session's landmarks, in the order of `ROLES`.
 */
export async function tellStory(host, { asPerson = async (..._args) => {}, whileWorking = async (_id) => {} } = {}) {
  const shell = (command) => call(host.tools.shell, { command, description: "Run it" })
  // On OpenCode 1 the release runs nothing itself: it watches the agent's commands, and is told results.
  const finish = (id, check) => (host.version === 1 ? [shell(check), done(id)] : [done(id)])
  const measure = (name, length, time) => [
    save("bench.sh", benchmark(length, time)),
    host.version === 1
      ? call("research_log", { type: "experiment_end", name, status: "success", metrics: { length, time } })
      : call("research_run", { name, command: "sh bench.sh" }),
  ]
  write(join(host.project, "PLAN.md"), SPEC)

  const researcher = await host.create({ title: "Shorten the tour" })
  await host.run(researcher, [
    call("research_log", { type: "goal", text: "min length, time < 2000" }),
    ...measure("baseline", 200, 10),
    ...measure("2-opt", 100, 900),
    ...measure("annealing", 50, 4000),
  ])

  const starter = await host.create({ title: "Start the parser" })
  await host.run(starter, [
    setPlan(
      task("T1", "Write the parser", "in_progress", { check: "test -s parser.txt" }),
      task("T2", "Use the lexer", "pending", { check: "test -f lexer.txt" }),
      task("T3", "Keep the manual"),
      task("T4", "Get it signed off"),
      task("T5", "Ask legal"),
    ),
  ])
  await asPerson("tasks", "set", starter, "T3", "--check", "test -s README.md")
  await asPerson("tasks", "set", starter, "T4", "--check", "test -f signed.txt")
  await asPerson("tasks", "set", starter, "T5", "done")
  await host.run(starter, [
    save("parser.txt", "A parser\n"),
    ...finish("T1", "test -s parser.txt"),
    ...finish("T2", "test -f lexer.txt"),
    ...finish("T3", "test -s README.md"),
    ...finish("T4", "test -f signed.txt"),
  ])

  const owner = await host.create({ title: "Write the lexer" })
  await host.run(owner, [
    call("tasks", { open: "PLAN.md" }),
    save("lexer.txt", "A lexer\n"),
    ...finish("T001", "test -s lexer.txt"),
    shell("ls"),
  ])
  const sharer = await host.create({ title: "Help with the lexer" })
  await host.run(sharer, [call("tasks", { open: "PLAN.md" })])

  const taker = await host.create({ title: "Finish the parser" })
  await host.run(taker, [
    call("tasks", { open: starter }),
    ...finish("T2", "test -f lexer.txt"),
    () => whileWorking(taker).then(() => "The sign-off is still missing."),
  ])
  return Promise.all([researcher, starter, owner, sharer, taker].map((id) => landmarksOf(host, id)))
}
