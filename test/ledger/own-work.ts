// Receipts hold a task's own work and nothing else. These run in the host of receipts.host.test.ts.
import { expect, test } from "bun:test"
import { cpSync, existsSync, renameSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { until } from "../harness/until.ts"
import { lastRound, look, PLAN, planBecomes, setPlan, statuses, update } from "../host/helpers.ts"
import { command, done, inSteps, play, recorded, shell, summaryOf, writing } from "./support.ts"

const GIT = "git -c user.name=Agent -c user.email=agent@localhost"
const waitFor = (name) => `until [ -e ../${name} ]; do sleep 0.05; done`

export function ownWork(host) {
  const TITLE = host.version === 2 ? 1 : 0
  const costs = ({ tasks, unassigned }) => [...tasks, unassigned].map(({ cost }) => inSteps(cost))
  const commit = (directory, files, message = "Work") => {
    for (const [name, content] of Object.entries(files)) write(join(directory, name), content)
    runGit(directory, "add", "--all")
    runGit(directory, "commit", "--message", message)
  }

  test("the next task is pending and free if the agent stops, and has the work of a later turn that finishes it", async () => {
    const id = await host.create()
    await play(host, id, [setPlan(...PLAN), done("T1"), "Shall I go on?"])
    await planBecomes(host, id, ["T1 done", "T2 pending", "T3 pending"])
    expect(costs(await summaryOf(host, id))).toEqual([2, 0, 0, 1 + TITLE])

    await play(host, id, [writing("later.ts"), done("T2"), look()])
    expect(JSON.stringify(lastRound(host, id))).toContain(
      "T2 was not begun, so it is pending again. 1/3 done. Next: T2",
    )
    const summary = await summaryOf(host, id)
    expect([costs(summary), summary.T2.files]).toEqual([[2, 1.5, 2.5, 1 + TITLE], ["later.ts"]])
    expect(statuses(host, id)).toEqual(["T1 done", "T2 done", "T3 in_progress"])
  })

  test("the next task stays in progress if the agent says that it is", async () => {
    const id = await host.create()
    await play(host, id, [setPlan(...PLAN), done("T1"), update("T2", "in_progress")])
    expect(costs(await summaryOf(host, id))).toEqual([1.5, 2.5, 0, TITLE])
  })

  test("what a merge brings in is no task's file, and what lies outside is listed apart", async () => {
    const directory = host.home.project("merging")
    for (const name of ["plain", "squashed", "clashing"]) {
      runGit(directory, "switch", "--create", name)
      commit(directory, { [`${name}.txt`]: "theirs\n", ...(name === "plain" && { "own.txt": "theirs\n" }) })
      if (name === "clashing") commit(directory, { "README.md": "theirs\n" })
      runGit(directory, "switch", "-")
    }
    commit(directory, { "README.md": "ours\n" })
    const scratch = join(host.home.root, "scratch.txt")
    const allowed =
      host.version === 2
        ? { permissions: [{ action: "external_directory", resource: "*", effect: "allow" }] }
        : { permission: { external_directory: "allow" } }
    commit(directory, { "opencode.json": allowed })
    const id = await host.create({ directory })
    await play(host, id, [
      setPlan(...PLAN),
      shell(host, `${GIT} merge --squash squashed && ${GIT} commit -m Squash`),
      shell(host, `${GIT} merge --no-edit plain && echo ours >> own.txt && touch beside.txt`),
      [writing(scratch), done("T1")],
      shell(host, `${GIT} merge clashing; test -e .git/MERGE_HEAD`),
      writing("README.md", "both\n"),
    ])
    const summary = await summaryOf(host, id)
    expect(summary.T1).toMatchObject({ files: ["beside.txt", "own.txt"], outside: ["../scratch.txt"] })
    expect([summary.T2.files, summary.files]).toEqual([["README.md"], ["README.md", "beside.txt", "own.txt"]])
  })

  test("what another session writes or commits during a command is that session's", async () => {
    const directory = host.home.project("crowded")
    const [slow, other] = await Promise.all([host.create({ directory }), host.create({ directory })])
    const turn = play(host, slow, [setPlan(...PLAN), shell(host, `echo x > slow.txt; ${waitFor("other-is-done")}`)])
    await until(() => existsSync(join(directory, "slow.txt")))
    await host.run(other, [
      writing("edited.txt"),
      shell(host, `echo x > echoed.txt; git add e*; ${GIT} commit -m Theirs`),
    ])
    write(join(host.home.root, "other-is-done"), "")
    await turn
    const [ours, theirs] = await Promise.all([slow, other].map((id) => summaryOf(host, id)))
    expect([ours.T1.files, ours.T1.shared, ours.commits]).toEqual([["slow.txt"], false, []])
    expect([theirs.files, theirs.commits.map(({ subject }) => subject)]).toEqual([
      ["echoed.txt", "edited.txt"],
      ["Theirs"],
    ])
  })

  test("a script's commit is listed, and one that a reset undid is not", async () => {
    const directory = host.home.project("scripted")
    commit(directory, { "save.sh": `${GIT} commit --allow-empty -qm "$1"\n` })
    const id = await host.create({ directory })
    await play(host, id, [
      setPlan(...PLAN),
      ...["sh save.sh Kept", "sh save.sh Dropped", "git reset --hard HEAD~", "sh save.sh Regretted"].map((line) =>
        shell(host, line),
      ),
    ])
    const subjects = async () => (await summaryOf(host, id)).commits.map(({ subject }) => subject)
    expect(await subjects()).toEqual(["Kept", "Regretted"])
    runGit(directory, "reset", "HEAD~")
    expect(await subjects()).toEqual(["Kept"])
  })

  test("a patch leaves out a person's edit between two steps, and reverses with a binary file and any preferences", async () => {
    const directory = host.home.project("reversing")
    const lines = Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join("")
    commit(directory, { "long.txt": lines })
    const id = await host.create({ directory })
    const change = (word) => shell(host, `sed 's/^line ${word}$/changed/' long.txt > next && mv next long.txt`)
    await play(host, id, [setPlan(...PLAN), change(5), shell(host, String.raw`printf 'a\0b' > logo.png`)])
    const mine = (text) => text.replace("line 15\n", "mine\n")
    write(join(directory, "long.txt"), mine(await Bun.file(join(directory, "long.txt")).text()))
    await play(host, id, [change(25)])

    const preferences = write(join(host.home.root, "preferences"), "[diff]\ncontext = 0\nnoprefix = true\n")
    const env = { ...host.home.env, GIT_CONFIG_GLOBAL: preferences, GIT_DIFF_OPTS: "-u0" }
    const { stdout } = await logbook(["diff", id, "T1"], { env })
    runGit(directory, "apply", "--reverse", write(join(host.home.root, "task.patch"), stdout))
    expect(await Bun.file(join(directory, "long.txt")).text()).toBe(mine(lines))
    expect(existsSync(join(directory, "logo.png"))).toBe(false)
  })

  test("sessions stay with their copy of a repository, when its worktree is removed and its folder renamed", async () => {
    const first = host.home.project("first-copy")
    await host.run(await host.create({ directory: first }))
    const [second, renamed] = ["second-copy", "renamed-copy"].map((name) => join(host.home.root, name))
    cpSync(first, second, { recursive: true })
    const worktree = addWorktree(second, `${second}-side`, "side")
    const ids = await Promise.all([second, worktree].map((directory) => host.create({ directory })))
    for (const id of ids)
      await play(host, id, [setPlan(...PLAN), shell(host, `echo more >> README.md; ${GIT} commit -am More`)])
    runGit(second, "worktree", "remove", worktree)
    const run = (cwd, ...args) => logbook(args, { env: host.home.env, cwd })
    const listedIn = async (cwd) => {
      const { stdout } = await run(cwd, "summary", "--json")
      return ids.filter((id) => stdout.includes(id))
    }
    expect([await listedIn(first), await listedIn(second)]).toEqual([[], ids])

    renameSync(second, renamed)
    expect([await listedIn(first), await listedIn(renamed)]).toEqual([[], ids])
    for (const id of ids) {
      expect((await run(renamed, "diff", id)).stdout).toContain(" # first-copy\n+more\n")
      expect(JSON.parse((await run(renamed, "summary", id, "--json")).stdout)[0].commits).toMatchObject([
        { subject: "More" },
      ])
    }
    expect(await run(first, "diff", ids[0])).toMatchObject({
      code: 69,
      stderr: expect.stringContaining("the project has moved"),
    })
    // OpenCode 2 refuses to reload while a directory that it has open is missing.
    cpSync(renamed, second, { recursive: true })
  })

  test("after a kill in mid-command, summary and diff say that its changes are not known", async () => {
    const id = await host.create()
    host.mayBreakCache(id)
    host.model.script(id, [setPlan(...PLAN), shell(host, `echo x > cut-off.txt; ${waitFor("was-killed")}`)])
    await host.send(id, "Go on.")
    await until(() => existsSync(join(host.project, "cut-off.txt")))
    await host.kill()
    write(join(host.home.root, "was-killed"), "")
    const warning = "What commands changed in 1 step is not known"
    expect((await summaryOf(host, id)).stderr).toContain(warning)
    await host.launch()
    await host.run(id)
    expect((await command(host, "diff", id, "T1")).stderr).toContain(warning)
    const { totalCost, cost } = await summaryOf(host, id)
    expect([inSteps(totalCost), inSteps(cost)]).toEqual([2 + TITLE, 2 + TITLE])
  })

  if (host.version === 1) return

  test("a step that outlives a reload counts once", async () => {
    const id = await host.create()
    host.mayBreakCache(id)
    host.model.script(id, [setPlan(...PLAN), shell(host, `echo x > reloaded.txt; ${waitFor("was-reloaded")}`)])
    await host.send(id, "Go on.")
    await until(() => existsSync(join(host.project, "reloaded.txt")))
    await host.reload()
    await until(() => host.rpc("plan", { sessionID: id }).catch(() => undefined))
    write(join(host.home.root, "was-reloaded"), "")
    await host.wait(id)
    await recorded(host, id)
    const summary = await summaryOf(host, id)
    expect([costs(summary), summary.T1.files]).toEqual([[3, 0, 0, TITLE], ["reloaded.txt"]])
    expect(summary.totalCost).toBeCloseTo(summary.cost, 9)
  })
}
