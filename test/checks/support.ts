import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { taskChecks } from "../../src/ledger/checks.ts"
import { Ledger } from "../../src/ledger/ledger.ts"
import { readHistory } from "../../src/plan/reader.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { task } from "../host/helpers.ts"

export const done = (ids) => call("tasks", { done: ids })
export const checked = (id, check, status = "in_progress", rest = {}) =>
  task(id, `Task ${id}`, status, { check, ...rest })
export const writeFile = (path, content = "") => call("write", { path, filePath: path, content })
export const shell = (host, command, rest) => call(host.tools.shell, { command, description: "Run it", ...rest })

/** How each task's check stands, by task id. */
export function checksOf(host, id) {
  const plan = { tasks: host.plan(id), changes: readHistory(id, host.home.env) }
  return Object.fromEntries(taskChecks(plan, new Ledger(id, host.home.env)))
}

export function linesIn(host, file) {
  const path = join(host.project, file)
  return existsSync(path) ? readFileSync(path, "utf8").trimEnd().split("\n") : []
}

/** Sets a check as a person does in an editor. */
export function setCheckAsPerson(host, id, taskID, check) {
  write(
    host.home.planFile(id),
    host.plan(id).map((each) => (each.id === taskID ? { ...each, check } : each)),
  )
}
