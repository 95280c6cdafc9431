import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { projectOf } from "../../src/common/project.ts"
import { Ledger } from "../../src/ledger/ledger.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { unknownCode } from "../../src/proof/code.ts"
import { gatherEvidence } from "../../src/proof/evidence.ts"
import { doubtText } from "../../src/proof/present/doubt.ts"
import { ProjectRuns } from "../../src/proof/runs/project-runs.ts"
import { siteOf } from "../../src/proof/site.ts"
import { taskProof } from "../../src/proof/task-proof.ts"
import { logbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { task } from "../host/helpers.ts"

export const done = (ids) => call("tasks", { done: ids })
export const checked = (id, check, status = "in_progress", rest = {}) =>
  task(id, `Task ${id}`, status, { check, ...rest })
export const writeFile = (path, content = "") => call("write", { path, filePath: path, content })
export const shell = (host, command, rest) => call(host.tools.shell, { command, description: "Run it", ...rest })
export const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.05; done`
/** One of OpenCode 2's permission rules, for the shell. */
export const rule = (resource, effect) => ({ action: "shell", resource, effect })

/** Each task's check by task id, as far as that is known without a look at the code. */
export function checksOf(host, id) {
  const { env } = host.home
  const [plan, ledger] = [readPlan(id, env), new Ledger(id, env)]
  const site = siteOf(plan, undefined, ledger)
  const { tasks } = gatherEvidence(plan, site, () => new ProjectRuns(projectOf(site.worktree).root, env).read(), ledger)
  const worded = (proof) => ({ ...proof, doubts: proof.doubts.map(doubtText) })
  return Object.fromEntries(
    [...tasks].map(([id, each]) => [id, worded(taskProof(each, unknownCode(site.worktree), []))]),
  )
}

/** The standing of each task that has a check, as the command gives it. */
export async function standingsOf(host, id) {
  const { stdout } = await logbook(["tasks", id, "--json"], { env: host.home.env })
  return Object.fromEntries(JSON.parse(stdout).map(({ id, standing }) => [id, standing]))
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
