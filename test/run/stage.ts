// Runs `logbook run` against OpenCode 2's real background service, with scripted workers. One service serves many projects.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { logFile, runFolder } from "../../src/runner/log.ts"
import { logbook, startLogbook } from "../harness/cli.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { ROOT, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, textOf } from "../harness/model.ts"
import { until } from "../harness/until.ts"

export const BRANCH = "logbook/plan"
/** A step of 100 tokens in and 10 out then costs $0.11. */
export const PRICE = { input: 1000, output: 1000 }

export const sh = (command) => call("shell", { command, description: "Run it" })
export const put = (path, content) => call("write", { path, content })
export const done = (id) => call("tasks", { done: id })
export const block = (id, note) => call("tasks", { update: [{ id, status: "blocked", note }] })

/** A section for each title, with one task whose check is that the file named after it exists. */
export function planOf(...titles) {
  const section = (title, index) => {
    const id = `T${String(index + 1).padStart(3, "0")}`
    return `## ${title}\n\n- [ ] ${id} Write file ${index + 1}\n  - check: \`test -f ${id}.txt\`\n`
  }
  return `# Plan\n\n${titles.map(section).join("\n")}`
}

export async function startStage(options = {}) {
  const host = await startHost({ service: true, price: PRICE, ...options })
  // A service that the runner starts again is to be found at the same address.
  write(join(host.home.config, "service.json"), {
    password: host.env.OPENCODE_PASSWORD,
    port: Number(new URL(host.url()).port),
  })
  const env = { ...host.env, PATH: `${join(ROOT, "node_modules/.bin")}:${host.env.PATH}` }
  let projects = 0

  async function killService(signal = "SIGKILL") {
    const file = join(env.XDG_STATE_HOME, "opencode/service.json")
    const pid = existsSync(file) && JSON.parse(readFileSync(file, "utf8")).pid
    if (!pid || !isAlive(pid)) return
    process.kill(pid, signal)
    await until(() => !isAlive(pid))
  }

  /** It goes by the stored plan alone, so it does the right thing after any kill. */
  function usualWorker({ sessionID, messages }) {
    const asked = messages.at(-1).role === "user" ? textOf(messages.at(-1)).matchAll(/```sh\n(.*?)\n```/gs) : []
    const commands = Array.from(asked, ([, command]) => sh(command))
    if (commands.length > 0) return commands
    const task = host.plan(sessionID).find(({ status, group }) => !group && ["pending", "in_progress"].includes(status))
    return task ? [put(`${task.id}.txt`, `${task.summary}\n`), done(task.id)] : "All is done."
  }
  host.model.otherwise(usualWorker)

  function project(files, folder = "work") {
    const directory = join(host.home.root, folder, `project-${++projects}`)
    for (const [path, content] of Object.entries(files)) write(join(directory, path), content)
    makeRepository(directory)
    const where = { env, cwd: directory }
    const git = (...args) => runGit(directory, ...args)
    const start = (...flags) => startLogbook(["run", "PLAN.md", "--json", ...flags], where)
    return {
      directory,
      where,
      git,
      start,
      run: (...flags) => resultOf(start(...flags)),
      logbook: (...args) => logbook(args, where),
      write: (path, content) => write(join(directory, path), content),
      read: (path) => (existsSync(join(directory, path)) ? readFileSync(join(directory, path), "utf8") : undefined),
      onBranch: (path, branch = BRANCH) => git("show", `${branch}:${path}`),
      filesOn: (branch = BRANCH) => git("ls-tree", "-r", "--name-only", branch).split("\n"),
      subjects: (branch = BRANCH) =>
        git("log", "--reverse", "--format=%s", `main..${branch}`).split("\n").filter(Boolean),
      /** The run's log, as far as it is written. */
      events() {
        const file = logFile(runFolder(directory, "PLAN.md", env), BRANCH)
        return (existsSync(file) ? readFileSync(file, "utf8") : "")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      },
      branches: () => git("branch", "--format=%(refname:short)").split("\n"),
      worktrees: () =>
        readdirSync(dirname(directory))
          .filter((name) => name.startsWith(`${basename(directory)}.`))
          .map((name) => join(dirname(directory), name)),
    }
  }

  return {
    host,
    env,
    project,
    usualWorker,
    /** Scripts the next session of the job with this title. After these replies it works as usual. */
    script: (title, ...replies) => host.model.scriptPrompt(`the part "${title}"`, replies),
    prompts: (sessionID) =>
      host.model
        .rounds(sessionID)
        .at(-1)
        .messages.filter(({ role }) => role === "user")
        .map(textOf),
    killService,
    stop: () => killService().then(() => host.stop()),
  }
}

/** A killed process that nobody has waited for is a zombie. */
function isAlive(pid) {
  return /^[^Z]/.test(
    Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)])
      .stdout.toString()
      .trim(),
  )
}

export async function resultOf(running) {
  const { code, stdout, stderr } = await running.done
  const json = stdout ? JSON.parse(stdout) : {}
  return { code, stderr, ...json, states: json.jobs?.map(({ state }) => state) }
}
