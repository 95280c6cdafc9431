import { afterAll, beforeAll } from "bun:test"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { newProjectName, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, textOf } from "../harness/model.ts"
import { PLUGIN } from "../harness/plugin.ts"
import { until } from "../harness/until.ts"

/** One host for the tests around it. Its methods are there once they run. */
export function useHost(settings) {
  const host = { version: settings.version }
  // The tests share a project, so each would else be pointed to the plan of the one before.
  const options = { handoff: false, ...settings.options }
  beforeAll(async () => void Object.assign(host, await startHost({ ...settings, options })))
  afterAll(() => host.stop?.())
  return host
}

/** The host with a new project as its usual one. `config` is more of that project's opencode.json. */
export function projectWith(host, { plugin, options, config, protocol } = {}) {
  const name = newProjectName()
  const listing = plugin && host.listing(plugin, options)
  write(join(host.home.root, name, "opencode.json"), { ...listing, ...config })
  return host.within(host.home.project(name), protocol)
}

/** A shared host, with a project of its own for the tests around it. Its methods are there once they run. */
export function useProject(shared, settings = {}) {
  const host = { version: shared.version }
  const options = { handoff: false, ...settings.options }
  beforeAll(() => void Object.assign(host, projectWith(shared, { ...settings, options })))
  return host
}

export const task = (id, summary, status = "pending", rest = {}) => ({ id, parent_id: null, status, summary, ...rest })
export const setPlan = (...tasks) => call("tasks", { tasks })
export const update = (id, status, rest = {}) => call("tasks", { update: [{ id, status, ...rest }] })
export const look = (limit = 1) => call("read", { path: "README.md", filePath: "README.md", limit })

export const PLAN = [task("T1", "Write the parser", "in_progress"), task("T2", "Add tests"), task("T3", "Write docs")]

/** A session whose agent has made a plan. */
export async function planned(host, tasks = PLAN, session = {}) {
  const id = await host.create(session)
  await host.run(id, [setPlan(...tasks)], "Make a plan.")
  return id
}

/** Creates sessions in a project of their own, which lists the plugin with these options. */
export function sessionWith(host, options, config) {
  const directory = projectWith(host, { plugin: PLUGIN, options, config }).project
  return (session = {}) => host.create({ directory, ...session })
}

export async function setAsPerson(host, id, taskID, status) {
  const { code, stderr } = await logbook(["tasks", "set", id, taskID, status], { env: host.home.env })
  if (code !== 0) throw new Error(stderr)
}

export const statuses = (host, id) => host.plan(id).map((each) => `${each.id} ${each.status}`)

export const planBecomes = (host, id, expected) =>
  until(
    () => Bun.deepEquals(statuses(host, id), expected),
    () => `the plan ${expected}, which is ${statuses(host, id)}`,
  )

export const lastRound = (host, id) => host.model.rounds(id).at(-1)
export const toolNames = (round) => round.tools.map((tool) => tool.function.name)
export const definition = (round, name) => round.tools.find((tool) => tool.function.name === name)

/** What we have put into the conversation of a request. */
export const notesIn = ({ messages }) =>
  messages
    .filter(({ role }, index) => index > 0 && role !== "assistant")
    .flatMap((message) => textOf(message).match(/<system-reminder>\nLogbook's note.*?<\/system-reminder>/gs) ?? [])
    .flatMap(
      (note) =>
        note.match(
          /(?:The user edited the plan|The plan's file changed|Current plan|The plan has not changed).*(?=\n<)/s,
        ) ?? [],
    )
