// A small project with real tests, and a session that works in it.
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { runGit } from "../harness/git.ts"
import { newProjectName, write } from "../harness/home.ts"
import { call } from "../harness/model.ts"

export const TEST = "node --test"

/** A test file. Each case is a name and a condition, which sees `lib` as its exports. */
export const testsOf = (lib, cases) =>
  [
    'const test = require("node:test")',
    'const assert = require("node:assert")',
    `const lib = require("./${lib}.js")`,
    ...Object.entries(cases).map(([name, holds]) => `test("${name}", () => assert.ok(${holds}))`),
    "",
  ].join("\n")

export const LIBRARY = {
  "sum.js": "exports.sum = (a, b) => a + b\n",
  "sum.test.js": testsOf("sum", { adds: "lib.sum(1, 2) === 3", "adds zero": "lib.sum(1, 0) === 1" }),
}

export const edit = (path, oldString, newString) => call("edit", { path, filePath: path, oldString, newString })
export const open = (path) => call("tasks", { open: path })

export function repository(host, files = {}, name = newProjectName()) {
  const directory = host.home.project(name)
  for (const [path, text] of Object.entries(files)) write(join(directory, path), text)
  runGit(directory, "add", "--all")
  runGit(directory, "commit", "--allow-empty", "--message=Add the files")
  return directory
}

export async function sessionIn(host, directory) {
  const id = await host.create({ directory })
  const cli = (...args) => logbook(args, { env: host.home.env, cwd: directory })
  const tasks = async () => JSON.parse((await cli("summary", id, "--json")).stdout)[0].tasks
  const field = async (name) => Object.fromEntries((await tasks()).map((task) => [task.id, task[name]]))
  return {
    id,
    directory,
    cli,
    play: (...replies) => host.run(id, replies),
    put: (path, text) => write(join(directory, path), text),
    git: (...args) => runGit(directory, ...args),
    field,
    standings: () => field("standing"),
    doubts: async () => (await tasks()).flatMap((task) => task.doubts.map((doubt) => `${task.id}: ${doubt}`)),
  }
}

export const sessionWithFiles = (host, files) => sessionIn(host, repository(host, files))
