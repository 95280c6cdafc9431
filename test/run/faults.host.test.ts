// What goes wrong in a night, in real OpenCode with scripted workers.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { logbookCommand } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { times } from "../sessions/scenes.ts"
import { killedRun } from "./kills.ts"
import { BRANCH, block, planOf, put, resultOf, sh, startStage } from "./stage.ts"

let stage
let receiver
let alerts = []
beforeAll(async () => {
  receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      alerts.push(`${request.headers.get("title")} | ${await request.text()}`)
      return new Response()
    },
  })
  stage = await startStage({ options: { notify: { url: receiver.url.href, after: 0 } } })
})
afterAll(() => Promise.all([stage.stop(), receiver.stop(true)]))

/** Starts a run, and resolves when the job's worker has taken these steps and is held before its next. */
async function heldAt(project, title, steps, ...flags) {
  const held = gate(stage.usualWorker)
  stage.script(title, ...steps, async (request) => (await held.reply(request))(request))
  const running = project.start(...flags)
  const { sessionID } = await held.reached
  return { running, sessionID, release: () => held.release() }
}

test("a run alerts once for each job that needs a person, and once at its end", async () => {
  alerts = []
  const project = stage.project({ "PLAN.md": planOf("Calm [P]", "Stuck [P]", "Early [P]") })
  stage.script("Stuck", block("T002", "No password"), "I am blocked.")
  stage.script("Early", "Shall I go on?")
  const result = await project.run()
  expect(result.states).toEqual(["merged", "blocked", "merged"])
  const place = `In ${project.directory.split("/").at(-1)} (${BRANCH}):`
  expect(alerts).toEqual([
    `Blocked: Stuck | ${place} T002 is blocked: No password.`,
    `Stopped: PLAN.md | ${place} 2 of 3 jobs merged, for $0.77.`,
  ])
})

test("the budget holds though the runner is dead, and the job goes on in its session", async () => {
  const project = stage.project({ "PLAN.md": planOf("Cheap", "Dear") })
  const held = gate(put("draft.txt", "x"))
  stage.script("Dear", held.reply, ...times(2, sh("true")))
  const running = project.start("--budget", "0.4")
  const { sessionID } = await held.reached
  running.child.kill("SIGKILL")
  await running.done
  held.release()
  await stage.host.wait(sessionID)
  await until(() => alerts.some((alert) => /^Crashed: PLAN.md .*`logbook run` has died/.test(alert)))
  expect(stage.host.model.rounds(sessionID)).toHaveLength(2)

  const capped = await project.run("--budget", "0.4")
  expect(capped).toMatchObject({ code: 4, states: ["merged", "waiting"] })
  expect(capped.jobs[1]).toMatchObject({
    sessionID,
    reason: `The budget is used up: $0.44 of $0.40. Its work is on the branch ${BRANCH}-job-2.`,
  })
  expect(stage.host.model.rounds(sessionID)).toHaveLength(2)

  const result = await project.run("--budget", "1M tokens")
  expect(result.jobs[1]).toMatchObject({ state: "merged", sessionID, attempts: 1 })
  expect([project.filesOn(), project.worktrees()]).toEqual([["PLAN.md", "T001.txt", "T002.txt", "draft.txt"], []])
})

test("a rate limit is waited out and is no attempt, and a bad key ends the run", async () => {
  const project = stage.project({ "PLAN.md": planOf("Limited", "Locked") })
  // OpenCode tries a few times by itself, so the limit lasts until the runner has seen the turn fail.
  const limited = (request) => {
    if (project.events().some(({ type }) => type === "paused")) return stage.usualWorker(request)
    stage.host.model.script(request.sessionID, [limited])
    return { error: 429, headers: { "retry-after-ms": "1", "x-should-retry": "false" } }
  }
  stage.script("Limited", limited)
  stage.script("Locked", { error: 401 })
  const result = await project.run()
  expect(result).toMatchObject({
    code: 69,
    jobs: [
      { state: "merged", attempts: 1 },
      { state: "waiting", reason: "The provider refused: Scripted failure (401)." },
    ],
  })
  expect(result.stderr).toContain("Limited: waiting. The provider is busy")
  expect((await project.run()).jobs[1]).toMatchObject({
    state: "merged",
    attempts: 1,
    sessionID: result.jobs[1].sessionID,
  })
})

test.each(["session", "worktree"])("a %s that a person deletes is made anew", async (what) => {
  const project = stage.project({ "PLAN.md": planOf(`Deleted ${what}`) })
  const { running, sessionID, release } = await heldAt(project, `Deleted ${what}`, [put("draft.txt", "x")])
  stage.host.mayBreakCache(sessionID)
  if (what === "session") await stage.host.remove(sessionID)
  else rmSync(project.worktrees()[0], { recursive: true })
  release()
  const result = await resultOf(running)
  expect(result, result.stderr).toMatchObject({ code: 0, jobs: [{ attempts: 2 }] })
  expect(result.jobs[0].sessionID).not.toBe(sessionID)
  expect(project.filesOn()).toEqual(["PLAN.md", "T001.txt", ...(what === "session" ? ["draft.txt"] : [])])
  expect(project.worktrees()).toEqual([])
})

test("the branch waits while it is checked out, and a person's commit on it is built on", async () => {
  const project = stage.project({ "PLAN.md": "- [ ] Watched\n- [ ] Next\n" })
  const { running, release } = await heldAt(project, "Watched", [])
  expect(await project.run()).toMatchObject({ code: 64, stderr: expect.stringContaining("logbook stop PLAN.md") })
  project.git("switch", BRANCH)
  release()
  await until(() => running.output.stderr.includes(`${BRANCH} is checked out in ${project.directory}`))
  expect([project.subjects(), project.git("status", "--porcelain")]).toEqual([[], ""])
  // The new line shifts every id that the reader counts.
  project.write("PLAN.md", "- [ ] Mine\n- [ ] Watched\n- [ ] Next\n")
  project.git("commit", "--all", "--message=Mine")
  project.git("switch", "main")
  expect(await resultOf(running)).toMatchObject({ code: 4, states: ["merged", "merged"] })
  expect([project.subjects(), project.onBranch("PLAN.md")]).toEqual([
    ["Mine", "Watched", "Next"],
    "- [ ] Mine\n- [x] Watched\n- [x] Next",
  ])
})

test("a job whose branch a person deletes is done anew, and is not merged empty", async () => {
  const project = stage.project({ "PLAN.md": "- [ ] T001 Branchless\n" })
  const { running, release } = await heldAt(project, "Branchless", [])
  project.git("switch", BRANCH)
  release()
  await until(() => running.output.stderr.includes("is checked out in"))
  project.git("branch", "--delete", "--force", `${BRANCH}-job-1`)
  project.git("commit", "--allow-empty", "--message=Mine")
  project.git("switch", "main")
  expect(await resultOf(running)).toMatchObject({ code: 0, jobs: [{ attempts: 2 }] })
  expect(project.filesOn()).toEqual(["PLAN.md", "T001.txt"])
})

test("a gate outlives a reload of the plugin", async () => {
  const project = stage.project({ "PLAN.md": planOf("Reloaded") })
  const [waits, goes] = ["waits", "goes"].map((name) => join(stage.host.home.root, name))
  const check = `test ! -f T001.txt || { touch ${waits} && until test -f ${goes}; do sleep 0.01; done; }`
  const running = project.start("--check", `test -f PLAN.md && { ${check}; }`)
  await until(() => existsSync(waits))
  await stage.host.api("DELETE", `/debug/location?location[directory]=${encodeURIComponent(project.worktrees()[0])}`)
  write(goes, "")
  const result = await resultOf(running)
  expect(result, result.stderr).toMatchObject({ code: 0, jobs: [{ attempts: 1 }] })
  expect(project.git("log", "-1", "--format=%(trailers:key=Logbook-Doubt)", BRANCH)).toBe("")
})

test("a detached run is stopped with its agents by `logbook stop`, and goes on later", async () => {
  const project = stage.project({ "PLAN.md": planOf("Detached") })
  const refused = await project.logbook("run", "PLAN.md", "--detach", "--check", "test -f nothing")
  expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining("before any work")])

  const held = gate()
  stage.script("Detached", put("draft.txt", "x"), held.reply)
  expect((await project.logbook("run", "PLAN.md", "--detach")).stdout).toContain("logbook stop PLAN.md")
  const { sessionID } = await held.reached
  expect((await project.logbook("stop", "PLAN.md")).stdout).toBe("Stopped.\n")
  expect([await stage.host.api("GET", "/session/active"), project.onBranch("draft.txt", `${BRANCH}-job-1`)]).toEqual([
    {},
    "x",
  ])
  expect((await project.logbook("stop", "PLAN.md")).stdout).toBe("It was not running.\n")
  expect((await project.run()).jobs).toMatchObject([{ state: "merged", sessionID, attempts: 1 }])
})

test("a worker that a person stops is blocked, and a server that one leaves running is ended", async () => {
  const project = stage.project({ "PLAN.md": planOf("Server", "Interrupted") })
  const pidFile = join(stage.host.home.root, "server.pid")
  const server = call("shell", {
    command: `echo $$ > ${pidFile}; exec sleep 600`,
    description: "Serve",
    background: true,
  })
  stage.script("Server", server, sh(`until test -s ${pidFile}; do sleep 0.01; done`))
  const { running, sessionID } = await heldAt(project, "Interrupted", [put("draft.txt", "x")])
  expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow()
  await stage.host.interrupt(sessionID)
  const { jobs } = await resultOf(running)
  expect(jobs.map(({ state }) => state)).toEqual(["merged", "blocked"])
  expect(jobs[1].reason).toBe(`A person stopped it, or denied its request. Its work is on the branch ${BRANCH}-job-2.`)
})

test("a disk that takes no more ends the run with the cause, and loses nothing", async () => {
  const project = stage.project({ "PLAN.md": planOf("Large") })
  stage.script("Large", sh("head -c 400000 /dev/urandom > large.bin"))
  // A limit on a file's size, in blocks of 512 bytes, stands in for the disk.
  const limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 256; exec "$@"', "sh", ...logbookCommand(["run", "PLAN.md"])]
  const full = Bun.spawn(limited, { ...project.where, stderr: "pipe" })
  expect([await full.exited, await full.stderr.text()]).toEqual([74, expect.stringMatching(/too large/i)])
  expect(project.subjects()).toEqual([])
  expect(await project.run()).toMatchObject({ code: 0, jobs: [{ attempts: 1 }] })
  expect(project.filesOn()).toContain("large.bin")
})

test("a service that is stopped in mid-turn is started again", async () => {
  const project = stage.project({ "PLAN.md": planOf("Restarted") })
  const { running, sessionID } = await heldAt(project, "Restarted", [])
  stage.host.mayBreakCache(sessionID)
  await stage.killService("SIGTERM")
  expect((await resultOf(running)).jobs).toMatchObject([{ state: "merged", sessionID, attempts: 1 }])
})

test("after kills of the runner and the service, no job is done or merged twice", async () => {
  expect((await killedRun(stage, 1, 5)).length).toBeGreaterThan(2)
})
