import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { planFiles } from "../../src/plan/paths.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { ROOT, write } from "../harness/home.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { look, PLAN, setAsPerson, setPlan, task, update, useHost } from "../host/helpers.ts"
import { ownWork } from "./own-work.ts"
import { command, done, inSteps, PRICE, play, recorded, shell, stepsOf, summaryOf, writing } from "./support.ts"

for (const version of [2, 1]) {
  describe(`OpenCode ${version}`, () => {
    const host = useHost({ version, price: PRICE, snapshots: true })
    /** Only OpenCode 2 counts the request for a session's title. */
    const TITLE = version === 2 ? 1 : 0
    const costs = ({ tasks, unassigned }) => [...tasks, unassigned].map(({ cost }) => inSteps(cost))
    const diff = async (...args) => (await command(host, "diff", ...args)).stdout
    const patchedFiles = (patch) => [...patch.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path)

    test("cost and files go to the tasks, by their order in the message", async () => {
      const id = await host.create()
      await play(host, id, [
        look(),
        setPlan(...PLAN),
        [writing("parser.ts"), done("T1"), writing("parser.test.ts"), shell(host, "echo made > fixture.txt")],
        [shell(host, "echo a > either-1.txt"), done("T2"), shell(host, "echo b > either-2.txt"), writing("docs.md")],
        "All but the docs is done.",
      ])
      const summary = await summaryOf(host, id)
      expect(costs(summary)).toEqual([1.5, 1, 1.5, 1 + TITLE])
      expect(summary.totalCost).toBeCloseTo(summary.cost, 9)
      expect(summary.T1).toMatchObject({ files: ["parser.ts"], shared: false, doubts: [], proof: null })
      expect(summary.T2).toMatchObject({
        files: ["either-1.txt", "either-2.txt", "fixture.txt", "parser.test.ts"],
        shared: true,
      })
      expect(summary.T3).toMatchObject({ files: ["docs.md", "either-1.txt", "either-2.txt"], shared: true })
      expect(summary.files).toHaveLength(6)
      expect(summary.tasks.every(({ seconds }) => seconds > 0)).toBe(true)
      expect([summary.lastWords, summary.stderr]).toEqual(["All but the docs is done.", ""])

      expect(patchedFiles(await diff(id, "T1"))).toEqual(["parser.ts"])
      expect(patchedFiles(await diff(id)).sort()).toEqual(summary.files)
      expect(await diff(id, "t1", "--stat")).toMatch(/parser\.ts \|\s+1 \+\n 1 file changed/)
      expect((await command(host, "diff", id, "T3")).stderr).toContain(
        "either-1.txt, either-2.txt may include another task's",
      )
      expect(await command(host, "diff", id, "T9")).toMatchObject({
        code: 64,
        stderr: expect.stringContaining('no task "T9"'),
      })
    })

    test("a task's patch holds only its own changes of a file, and applies byte for byte", async () => {
      const directory = host.home.project("patches")
      const id = await host.create({ directory })
      await play(host, id, [
        setPlan(...PLAN),
        [shell(host, String.raw`printf 'caf\351\r\n' > 'a [1].txt'`), done("T1")],
        [shell(host, "echo second >> 'a [1].txt'"), done("T2")],
      ])
      expect(await diff(id, "T2")).toMatch(/\r\n\+second\n$/)
      const file = join(directory, "a [1].txt")
      const before = readFileSync(file)
      rmSync(file)
      const script = `"${process.execPath}" "${ROOT}/bin/logbook.js" diff ${id} | git apply`
      await Bun.spawn(["sh", "-c", script], { cwd: directory, env: host.home.env, stderr: "ignore" }).exited
      expect(readFileSync(file)).toEqual(before)
    })

    test("a subagent's cost and files count once, for the task of its call", async () => {
      const id = await host.create()
      host.model.scriptPrompt("Write the lexer", [writing("lexer.ts"), shell(host, "echo x > tokens.txt"), "Written."])
      await play(host, id, [
        setPlan(...PLAN),
        [host.delegate("Lexer", "Write the lexer"), done("T1"), shell(host, "true")],
      ])
      const summary = await summaryOf(host, id)
      expect(costs(summary)).toEqual([4.5, 1.5, 0, TITLE])
      expect(inSteps(summary.totalCost - summary.cost)).toBe(3)
      expect([summary.T1.files, summary.T1.shared, summary.T2.files]).toEqual([["lexer.ts", "tokens.txt"], false, []])
      expect(stepsOf(host, id).flatMap(({ subagent, seconds }) => (subagent ? seconds : []))).toEqual([0, 0, 0])
      expect(patchedFiles(await diff(id, "T1"))).toEqual(["lexer.ts", "tokens.txt"])
    })

    test("an undo keeps the cost and takes back the files; a compaction costs too", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN), writing("kept.ts")])
      await play(host, id, [writing("undone.ts"), shell(host, "exit 1")])
      const files = async () => (await summaryOf(host, id)).T1.files.join()
      const filesBecome = (expected) => until(async () => (await files()) === expected)
      const second = (await host.prompts(id))[1]
      await host.undo(id, second)
      await filesBecome("kept.ts")
      await host.redo(id)
      await filesBecome("kept.ts,undone.ts")
      await host.undo(id, second)
      await play(host, id, [])
      await host.compact(id)
      await play(host, id, [update("T1", "done")])
      const summary = await summaryOf(host, id)
      expect(costs(summary)).toEqual([9, 0, 0, 1 + TITLE])
      expect([summary.files, summary.T1.doubts]).toEqual([["kept.ts"], []])
    })

    test("a fork has its source's files and doubts, and pays only for its own steps", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN), [writing("source.ts"), shell(host, "exit 2"), done("T1"), look()]])
      await play(host, id, [writing("after-the-cut.ts")])
      const fork = await host.fork(id, (await host.prompts(id))[1])
      await play(host, fork, [writing("fork.ts")])
      const summary = await summaryOf(host, fork)
      expect(costs(summary)).toEqual([0, 2, 0, 0])
      expect([summary.T1.files, summary.T2.files, summary.files]).toEqual([["source.ts"], ["fork.ts"], ["fork.ts"]])
      expect(summary.T1.doubts).toEqual(["its last command `exit 2` failed (exit 2)"])
      expect(summary.stderr).toContain(`The plan was begun in ${id}.`)
      expect(costs(await summaryOf(host, id))).toEqual([1.5, 3.5, 0, TITLE])
    })

    test("doubts: a last command that failed or timed out, and a task finished before what it depends on", async () => {
      const id = await host.create()
      await play(host, id, [
        setPlan(...PLAN, task("T4", "Release", "pending", { depends_on: ["T3"] })),
        shell(host, "false"),
        [shell(host, "true"), done("T1")],
        [shell(host, "sleep 20", { timeout: 100 }), done("T2")],
        done("T4"),
        done("T3"),
      ])
      expect((await summaryOf(host, id)).tasks.map(({ doubts }) => doubts)).toEqual([
        [],
        ["its last command `sleep 20` timed out"],
        [],
        ["it was finished before T3, which it depends on"],
      ])
    })

    test("what a person changes meanwhile is not the agent's", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN)])
      const held = gate(writing("agent.ts"))
      const turn = play(host, id, [held.reply])
      await held.reached
      write(join(host.project, "person.ts"), "mine")
      await setAsPerson(host, id, "T3", "done")
      held.release()
      await turn
      const summary = await summaryOf(host, id)
      expect([summary.files, summary.T3.cost]).toEqual([["agent.ts"], 0])
      expect((await command(host, "summary", id)).stdout).toMatch(/Ticked by a person.*\n.*T3 +Write docs/)
    })

    test("a wait for a permission is not work, in a subagent either", async () => {
      const directory = host.home.project("asking")
      const rules =
        version === 2
          ? { permissions: [{ action: "shell", resource: "*", effect: "ask" }] }
          : { permission: { bash: "ask" } }
      write(join(directory, "opencode.json"), rules)
      const id = await host.create({ directory })
      await play(host, id, [setPlan(...PLAN)])
      host.model.scriptPrompt("Ask first", [shell(host, "echo asked")])
      const began = performance.now()
      const turn = play(host, id, [host.delegate("Asking", "Ask first")])
      const child = await until(
        () => host.model.requests.findLast(({ reply }) => reply?.calls?.[0].input.command === "echo asked")?.sessionID,
      )
      const api = (method, path, body) => host.api(method, path, body, directory)
      const request = await until(
        async () => (await (version === 2 ? host.permissions(child) : api("GET", "/permission")))[0],
      )
      const WAIT_MS = 2000
      await Bun.sleep(WAIT_MS)
      await (version === 2
        ? host.permit(child, request.id, "once")
        : api("POST", `/permission/${request.id}/reply`, { reply: "once" }))
      await turn
      const worked = stepsOf(host, id)
        .slice(2)
        .reduce((sum, { seconds }) => sum + seconds * 1000, 0)
      expect(worked).toBeGreaterThan(0)
      expect(worked).toBeLessThan(performance.now() - began - WAIT_MS * 0.75)
    })

    test("a wait for the provider to take requests again is not work", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN)])
      const retried = gate("Done.")
      const began = performance.now()
      const turn = host.run(id, [{ error: 429 }, retried.reply])
      await retried.reached
      const WAIT_MS = 2000
      await Bun.sleep(WAIT_MS)
      retried.release()
      await turn
      await until(() => stepsOf(host, id).length > 2)
      expect(stepsOf(host, id).at(-1).seconds * 1000).toBeLessThan(performance.now() - began - WAIT_MS * 0.75)
    })

    test("in a worktree's subfolder: paths, commits, and a summary and a patch that outlive the worktree", async () => {
      const repository = host.home.project("main-checkout")
      // OpenCode 1 knows a repository by the first of its checkouts that it opens.
      if (version === 1) await host.create({ directory: repository })
      const worktree = join(host.home.root, "feature")
      addWorktree(repository, worktree, "feature")
      const directory = join(worktree, "app")
      mkdirSync(directory)
      const id = await host.create({ directory })
      const commit = "git -c user.name=Agent -c user.email=agent@localhost commit -q"
      await play(host, id, [
        setPlan(...PLAN),
        [writing("named.ts"), shell(host, "echo x > unnamed.ts")],
        shell(host, `git add . && ${commit} -m Draft && ${commit} --amend -m "Add the parser"`),
      ])
      const summary = await summaryOf(host, id)
      expect(summary.T1.files).toEqual(["app/named.ts", "app/unnamed.ts"])
      expect(summary.commits).toEqual([
        { hash: runGit(worktree, "rev-parse", "HEAD").trim(), subject: "Add the parser" },
      ])
      const recentIn = async (folder) =>
        JSON.parse((await command(host, "summary", "--dir", folder, "--json")).stdout).map((session) => session.id)
      expect(await recentIn(repository)).toEqual([id])
      runGit(repository, "worktree", "remove", "--force", worktree)
      expect(await recentIn(repository)).toEqual([id])
      expect(await recentIn(host.project)).not.toContain(id)
      expect(patchedFiles(await diff(id))).toEqual(summary.T1.files)
    })

    test("outside git only edited files are known, and the summary and the patch say so", async () => {
      const directory = join(host.home.root, "plain")
      mkdirSync(directory)
      const id = await host.create({ directory })
      await play(host, id, [setPlan(...PLAN), [writing("named.ts"), shell(host, "echo x > unnamed.ts")]])
      const summary = await summaryOf(host, id)
      expect(summary.T1.files).toEqual(["named.ts"])
      expect(summary.stderr).toContain("Files that commands changed are not listed")
      expect(await command(host, "diff", id)).toMatchObject({
        code: 69,
        stderr: expect.stringContaining("no patch for named.ts"),
      })
    })

    test("a session with no plan, or from before the ledger, gets its totals from the database", async () => {
      const id = await host.create()
      host.model.scriptPrompt("Help out", [writing("helper.ts")])
      await host.run(id, [shell(host, "echo x > old.txt"), host.delegate("Helper", "Help out"), "Finished."])
      const { ledger } = planFiles(id, host.home.env)
      expect(existsSync(ledger)).toBe(false)
      const unplanned = await summaryOf(host, id)
      expect(unplanned).toMatchObject({
        tasks: [],
        files: ["helper.ts", "old.txt"],
        lastWords: "Finished.",
        stderr: "",
      })
      expect([inSteps(unplanned.totalCost), unplanned.unassigned.seconds > 0]).toEqual([5 + TITLE, true])
      expect(patchedFiles(await diff(id)).sort()).toEqual(unplanned.files)

      await play(host, id, [setPlan(...PLAN)])
      rmSync(ledger)
      const old = await summaryOf(host, id)
      expect(costs(old)).toEqual([0, 0, 0, 7 + TITLE])
      expect(old.stderr).toContain("Logbook did not record 7 steps")
    })

    test("the ledger goes on after a restart, and is removed with its session", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN)])
      await host.kill()
      await host.launch()
      await play(host, id, [[writing("restarted.ts"), done("T1")], call("tasks", { remove: ["T2"] })])
      const summary = await summaryOf(host, id)
      expect([costs(summary), summary.T1.files]).toEqual([[2.5, 0, 2.5 + TITLE], ["restarted.ts"]])
      await host.remove(id)
      await until(() => !existsSync(planFiles(id, host.home.env).ledger))
    })

    test("an interrupted step is recorded", async () => {
      const id = await host.create()
      host.model.script(id, [setPlan(...PLAN), shell(host, "echo x > begun.txt; sleep 60")])
      await host.send(id, "Go on.")
      await until(() => existsSync(join(host.project, "begun.txt")))
      await host.interrupt(id)
      await host.wait(id)
      await recorded(host, id)
      expect(await summaryOf(host, id)).toMatchObject({ T1: { files: ["begun.txt"] }, stderr: "" })
      await play(host, id, [])
      expect(patchedFiles(await diff(id, "T1"))).toEqual(["begun.txt"])
    })

    ownWork(host)
  })
}
