// The run that cost and overhead are measured on: 20 tasks, each four `read` calls of 4 kB files, one call a round,
// with a change of the plan before each task and at the end.
import { join } from "node:path"
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"

export const TASKS = Array.from({ length: 20 }, (_, index) => ({
  id: `T${index + 1}`,
  summary: `Move the request handlers of module ${index + 1} to the new router`,
  files: [1, 2, 3, 4].map((part) => `src/module-${index + 1}/part-${part}.txt`),
  check: `sh test.sh module-${index + 1}`,
}))
export const FILE = `${"The quick brown fox jumps over the lazy dog, and then does it again".padEnd(79, ".")}\n`.repeat(
  50,
)
/** Prints what a quiet test runner does. */
const TEST_SCRIPT = 'test -d "src/$1" && echo "4 passed in 0.12s"\n'

const listAt = (current, done) =>
  TASKS.map(({ id, summary }, index) => ({
    id,
    summary,
    status: index < current ? done : index === current ? "in_progress" : "pending",
  }))

/** The ways to say that the task at `current` starts. */
export const CHANGES = {
  todowrite: (current) =>
    call("todowrite", {
      todos: listAt(current, "completed").map(({ summary, status }) => ({ content: summary, status })),
    }),
  list: (current) => call("tasks", { tasks: listAt(current, "done") }),
  update(current) {
    if (current === 0) return CHANGES.list(0)
    const changed = listAt(current, "done").slice(current - 1, current + 1)
    return call("tasks", { update: changed.map(({ id, status }) => ({ id, status })) })
  },
  done: (current) => (current === 0 ? CHANGES.list(0) : call("tasks", { done: `T${current}` })),
}

/** The same work with a check on every task: kept by Logbook, or run by an agent with no plan. */
export const CHECKED = {
  done(current) {
    if (current > 0) return CHANGES.done(current)
    return call("tasks", { tasks: listAt(0, "done").map((task, index) => ({ ...task, check: TASKS[index].check })) })
  },
  shell: (current) => (current > 0 ? call("shell", { command: TASKS[current - 1].check }) : undefined),
}

export const NATIVE = { plugin: false, config: { experimental: { todo: true } } }

export async function startWithFiles(settings) {
  const host = await startHost(settings)
  for (const file of TASKS.flatMap(({ files }) => files)) write(join(host.project, file), FILE)
  write(join(host.project, "test.sh"), TEST_SCRIPT)
  return host
}

/**
 * Plays it in a new session and returns that. With `along`, a change goes with the next tool call, where there is one.
 * The model waits for `before` ahead of each reply.
 */
export async function playTwenty(host, change, { along = false, before = async () => {} } = {}) {
  const replies = TASKS.flatMap(({ files }, index) => {
    const [first, ...rest] = files.map((path) => call("read", { path }))
    if (!change?.(index)) return [first, ...rest]
    return along ? [[change(index), first], ...rest] : [change(index), first, ...rest]
  })
  if (change) replies.push(change(TASKS.length))
  const id = await host.create({ title: "Twenty tasks" })
  const paced = replies.map((reply) => () => before().then(() => reply))
  const results = await host.run(id, paced, "Move every module to the new router.")
  const reads = results.filter((result) => result.includes("lazy dog")).length
  const failure = results.find((result) => /"error"/.test(result))
  if (reads !== 80 || failure) throw new Error(`The run made ${reads} of its 80 reads. ${failure ?? ""}`)
  const rounds = host.model.rounds(id)
  for (const { name, input } of replies.flat()) {
    const { parameters } = rounds[0].tools.find((tool) => tool.function.name === name).function
    const [extra] = fieldsOutside(parameters, input)
    if (extra) throw new Error(`${name} was sent "${extra}", which its schema does not have.`)
  }
  return id
}

/** A field that no real model would send would be charged to that tool unfairly. */
function fieldsOutside(schema, value) {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOutside(schema.items, item))
  if (!schema.properties) return []
  return Object.entries(value).flatMap(([key, inner]) =>
    schema.properties[key] ? fieldsOutside(schema.properties[key], inner) : key,
  )
}
