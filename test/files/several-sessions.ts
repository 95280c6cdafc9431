// What the tests of several sessions on one plan have in common.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { runGit } from "../harness/git.ts"
import { newProjectName, write } from "../harness/home.ts"
import { until } from "../harness/until.ts"

export const commit = (directory) => [runGit(directory, "add", "--all"), runGit(directory, "commit", "--message=Work")]
export const startedBy = (result) => /Now (\w+)\./.exec(result)?.[1]

export function helpersFor(host) {
  const printed = async (...args) => (await logbook(args, { env: host.home.env })).stdout
  const newProject = () => host.home.project(newProjectName())

  /** Makes a session's last activity this many days old. */
  function age(id, days) {
    const earlier = (text) =>
      text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (at) => new Date(Date.parse(at) - days * 86_400_000).toISOString())
    const presence = join(host.home.env.XDG_STATE_HOME, "opencode-logbook", `${id}.json`)
    for (const file of [host.home.planFile(id).replace(/json$/, "history.jsonl"), presence]) {
      write(file, earlier(readFileSync(file, "utf8")))
    }
  }
  const idle = (id) =>
    until(() =>
      readFileSync(join(host.home.env.XDG_STATE_HOME, "opencode-logbook", `${id}.json`), "utf8").includes('"idle"'),
    )

  return { printed, newProject, age, idle }
}
