// Brings a real host's sessions into each state, and holds them there.
import { Database } from "bun:sqlite"
import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"

/** The config under which a shell command needs permission. */
export const asking = (version) =>
  version === 1 ? { permission: { bash: "ask" } } : { permissions: [{ action: "shell", resource: "*", effect: "ask" }] }

/** The config under which `rm` and edits need permission, and other commands do not. */
export const askingForChanges = (version) =>
  version === 1
    ? { permission: { bash: { "*": "allow", "rm *": "ask" }, edit: "ask" } }
    : {
        permissions: [
          { action: "shell", resource: "rm *", effect: "ask" },
          { action: "edit", resource: "*", effect: "ask" },
        ],
      }

/** Runs a turn in a process of its own, outside any service. */
export function runAlone(host, id, directory = host.project) {
  const args = ["run", ...(host.version === 2 ? ["--standalone"] : []), "--session", id, "Go on."]
  const env = { ...host.home.env, PWD: directory }
  return Bun.spawn([host.binary, ...args], { cwd: directory, env, stdio: ["ignore", "ignore", "ignore"] })
}

export const blockedPlan = call("tasks", {
  tasks: [
    { id: "T1", status: "done", summary: "Write the migration" },
    { id: "T2", status: "blocked", summary: "Run it on staging", note: "Needs the staging password" },
  ],
})

export const times = (amount, ...replies) => Array.from({ length: amount }, () => replies).flat()

const OPTIONS = ["Left", "Right"].map((label) => ({ label, description: label }))
export const question = call("question", { questions: [{ question: "Which way?", header: "Way", options: OPTIONS }] })
export const shell = (host, command = "echo hello") => call(host.tools.shell, { command, description: "Run it" })
export const edit = (path, oldString, newString) => call("edit", { path, filePath: path, oldString, newString })
export const subagent = (host, prompt) =>
  call(host.tools.subagent, { description: "Help", prompt, agent: "general", subagent_type: "general" })

/** Starts a turn without waiting for its end. */
export async function begin(host, title, replies, more = {}) {
  const id = await host.create({ title, ...more })
  host.model.script(id, replies)
  await host.send(id, "Go on.")
  await until(() => host.model.rounds(id).length > 0)
  return id
}

export async function finished(host, title, replies = [], more = {}) {
  const id = await host.create({ title, ...more })
  await host.run(id, replies)
  return id
}

/** `release` lets the model answer. */
export async function working(host, title = "Working", before = [], more = {}) {
  const held = gate()
  const id = await begin(host, title, [...before, held.reply], more)
  await held.reached
  return { id, release: held.release }
}

export const permissionOf = (host, id) => until(async () => (await host.permissions(id))[0]?.id)

export async function answerQuestion(host, id) {
  if (host.version === 1) {
    const asked = await until(async () =>
      (await host.api("GET", "/question")).find(({ sessionID }) => sessionID === id),
    )
    return host.api("POST", `/question/${asked.id}/reply`, { answers: [["Left"]] })
  }
  const form = await until(async () => (await host.api("GET", `/session/${id}/form`))[0])
  return host.api("POST", `/session/${id}/form/${form.id}/reply`, { answer: { [form.fields[0].key]: "Left" } })
}

/** Runs statements on a database of the test's own. */
export function alter(file, ...statements) {
  mkdirSync(dirname(file), { recursive: true })
  const database = new Database(file)
  database.run("PRAGMA busy_timeout = 20000")
  for (const statement of statements) database.run(...[statement].flat())
  database.close()
}

/** The old Go OpenCode cannot be installed from npm, so its database is made from its least known columns. */
export function oldProject(directory, ...statements) {
  const file = join(directory, ".opencode/opencode.db")
  alter(
    file,
    "CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, title, message_count, updated_at, created_at)",
    "CREATE TABLE IF NOT EXISTS messages (id TEXT PRIMARY KEY, session_id, role, parts, finished_at)",
    ...statements,
  )
  return file
}

const ps = (...flags) => Bun.spawnSync(["ps", ...flags]).stdout.toString()

/** The ids of the processes that watch the host for a crash. */
export const watchersOf = (host) =>
  ps("-Aww", "-o", "pid=,ppid=,args=")
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([pid, parent, ...args]) => (Number(parent) === host.pid() && /crash-watch/.test(args.at(-1)) ? pid : []))

export const hasExited = (pid) => /^\s*(Z|$)/.test(ps("-o", "stat=", "-p", pid))
