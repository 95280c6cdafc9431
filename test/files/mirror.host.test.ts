// A Markdown file as a session's plan, in the real hosts.
import { describe, expect, test } from "bun:test"
import { existsSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { checksOf, shell, standingsOf, writeFile } from "../checks/support.ts"
import { logbook } from "../harness/cli.ts"
import { runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { lastRound, notesIn, setPlan, task, update, useHost } from "../host/helpers.ts"
import { gitMoves } from "./git-moves.ts"
import { done, open, planFile, SPEC, ticked, work } from "./support.ts"
import { undo } from "./undo.ts"

const RULES = { "locked/*": "deny", "asked/*": "ask" }
const permissions = (version) =>
  version === 1
    ? { agent: { build: { permission: { edit: RULES, read: { "secret/*": "deny" } } } } }
    : {
        permissions: [
          ...Object.entries(RULES).map(([resource, effect]) => ({ action: "edit", resource, effect })),
          { action: "read", resource: "secret/*", effect: "deny" },
        ],
      }

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, config: permissions(version) })
  const statuses = (id) => work(host.plan(id))
  const becomes = (id, status) =>
    until(
      () => statuses(id).includes(status),
      () => `${status} among ${statuses(id)}`,
    )
  const tasks = (...args) => logbook(["tasks", ...args], { env: host.home.env, cwd: host.project })
  async function opened(text, { name, ...session } = {}) {
    const spec = planFile(session.directory ?? host.project, text, name)
    const id = await host.create(session)
    const [result] = await host.run(id, [open(spec.name)], "Open the spec.")
    return { id, spec, result }
  }

  test("open lists the open tasks, and ticks and new tasks go back to the file", async () => {
    const { id, spec, result } = await opened()
    expect(result).toStartWith("1/4 done. Next: T002 Add the type.\n")
    expect(result).toContain("  [ ] T003 Accept the request - Answer 201\n")
    const addition = call("tasks", { update: [{ summary: "Log each refund" }] })
    const results = await host.run(id, [done("T002"), update("T004", "blocked", { note: "No limit is set" }), addition])
    expect(results[0]).toBe("2/4 done. Now T003.")
    expect(spec.read()).toBe(`${ticked(SPEC, "T002")}- [ ] T005 Log each refund\n`)
    await becomes(id, "T003 pending")
    expect(statuses(id)).toEqual(["T001 done", "T002 done", "T003 pending", "T004 blocked", "T005 pending"])
    expect(notesIn(lastRound(host, id))).toEqual([])
  })

  test("a heading's checks are read as written, each for a shell of its own", async () => {
    const { id } = await opened("# Web\n- check: `cd web && ls`\n- check: `grep -q 'a  b' f`\n- [ ] Build it\n")
    expect(host.plan(id)[0]).toMatchObject({ group: true, check: "(cd web && ls)\ngrep -q 'a  b' f" })
  })

  test("the answer to open stays within 3 kB, however long the file", async () => {
    const lines = Array.from({ length: 300 }, (_, n) => `- [${n < 40 ? "x" : " "}] T${100 + n} ${"漢字 ".repeat(40)}\n`)
    const { result } = await opened(lines.join(""))
    expect(Buffer.byteLength(result)).toBeLessThanOrEqual(3000)
    expect(result).toMatch(/^40\/300 done\..*\n\d+ more open tasks\./s)
  })

  test("the agent and the person are both told of a box that is no task, and a likeness ticks none", async () => {
    const text = "- [ ] Migrate the users table\n\n> - [ ] Back it up\n\n| [ ] | Restore it |\n"
    const { id, spec, result } = await opened(text)
    const warning = `In ${spec.name}, the box in line 5 is no task.`
    const todos = [{ content: "Migrate the orders table", status: "completed", priority: "high" }]
    const [alike, first, last] = await host.run(id, [call("todowrite", { todos }), done("T2"), done("T1")])
    expect([alike, first]).toEqual([expect.stringContaining("which may be T1"), "1/2 done. Now T1."])
    for (const said of [result, last, (await tasks(id)).stderr]) expect(said).toContain(warning)
    if (version === 2) expect((await host.rpc("plan", { sessionID: id })).warning).toContain(warning)
  })

  test("a file that the same message writes can be opened and ticked at once", async () => {
    const id = await host.create()
    const [, result] = await host.run(id, [[writeFile("fresh.md", SPEC), open("fresh.md", { done: "T002" })]])
    expect(result).toStartWith("2/4 done. Now T003.\n")
  })

  test("a person's save flows into the plan unasked, keeps what only we know, and the model is told", async () => {
    const { id, spec } = await opened()
    await host.run(id, [update("T003", "in_progress")])
    spec.save(`${ticked(SPEC, "T002").replace("Accept the request", "Accept the POST request")}- [ ] T009 Ship\n`)
    await becomes(id, "T009 pending")
    expect(statuses(id).slice(1, 3)).toEqual(["T002 done", "T003 in_progress"])
    await host.run(id)
    expect(notesIn(lastRound(host, id)).at(-1)).toMatch(
      /The plan's file changed: added T009 Ship.*T002 Add the type: done/,
    )
  })

  test("no call deletes or rewords a line, and an empty list lets go of the file", async () => {
    const { id, spec } = await opened()
    const results = await host.run(id, [
      call("tasks", { remove: ["T004"] }),
      call("tasks", { update: [{ id: "T004", summary: "Accept anything" }] }),
      setPlan(task("T002", "Add the Refund type", "done"), task("T003", "Announce it")),
      call("todowrite", { todos: [{ content: "T004: Reject large amounts", status: "completed", priority: "high" }] }),
      call("tasks", { tasks: [] }),
      setPlan(task("A", "Other work", "done")),
    ])
    expect(results[0]).toContain(`T004 is a line of ${spec.name}. To remove it, edit the file.`)
    expect(results[1]).toContain("To rename it, edit the file.")
    expect(spec.read()).toBe(`${ticked(SPEC, "T002", "T004")}- [ ] T005 Announce it\n`)
    expect(statuses(id)).toEqual(["A done"])
  })

  test("a file's check is the person's and proves a tick; a box that is ticked by an edit is a claim", async () => {
    const text =
      "- [ ] T001 One\n  - check: `test -d specs`\n- [ ] T002 Two\n  - check: `test -e specs`\n- [ ] T003 Three\n  - check: `false`\n"
    const { id, spec, result } = await opened(text)
    expect(result).toContain("T001 One (check: test -d specs)")
    const results = await host.run(id, [
      shell(host, "test -d specs"),
      done("T001"),
      done("T003"),
      call("tasks", { update: [{ id: "T003", check: "test -d ." }] }),
    ])
    expect(results[3]).toContain("The user set the check")
    expect(spec.read()).toBe(ticked(text, "T001"))
    await host.run(id, [writeFile(spec.name, ticked(text, "T001", "T002", "T003").replace("  - check: `false`\n", ""))])
    expect(statuses(id)).toEqual(["T001 done", "T002 done", "T003 done"])
    const { T001, T002 } = await standingsOf(host, id)
    expect([T001, T002, checksOf(host, id).T003.doubts]).toEqual([
      "proven",
      "claimed",
      [expect.stringContaining("`false`")],
    ])
  })

  test("a deleted file and a merge conflict give a warning and take no tick, until they are mended", async () => {
    const { id, spec } = await opened()
    const conflict = `<<<<<<< HEAD\n${SPEC}=======\n${ticked(SPEC, "T003")}>>>>>>> other\n`
    rmSync(spec.file)
    expect((await host.run(id, [done("T002")]))[0]).toContain(`${spec.name} does not exist`)
    expect(existsSync(spec.file)).toBe(false)
    spec.save(conflict)
    const [tick, start] = await host.run(id, [done("T002"), update("T004", "in_progress")])
    for (const said of [tick, start, (await tasks(id)).stderr]) expect(said).toContain("has a merge conflict in line 1")
    expect(spec.read()).toBe(conflict)
    spec.save(ticked(SPEC, "T003"))
    await becomes(id, "T003 done")
    expect(statuses(id)).toEqual(["T001 done", "T002 pending", "T003 done", "T004 in_progress"])
  })

  test("the plan follows a branch switch, and a tick meant for the other branch is refused", async () => {
    const directory = host.home.project("branches")
    const { id, spec } = await opened(SPEC, { directory, name: "tasks.md" })
    const commit = () => [runGit(directory, "add", "--all"), runGit(directory, "commit", "--message=Spec")]
    commit()
    runGit(directory, "switch", "--create", "other")
    spec.save("- [ ] T001 Paint the fence\n- [ ] T002 Mow the lawn\n")
    commit()
    runGit(directory, "switch", "-")
    await host.run(id)
    const [, tick] = await host.run(id, [[shell(host, "git switch other"), done("T002")]])
    expect(tick).toContain("T002 is other work")
    expect(statuses(id)).toEqual(["T001 pending", "T002 pending"])
    expect(notesIn(lastRound(host, id)).at(-1)).toContain("[ ] T002 Mow the lawn")
    expect(runGit(directory, "status", "--porcelain", "tasks.md")).toBe("")
  })

  test("without snapshots, undo and redo turn the boxes; undoing the open lets go", async () => {
    const { id, spec } = await opened()
    await host.run(id, [done("T002")], "Add the type.")
    spec.save(ticked(SPEC, "T002", "T004"))
    await becomes(id, "T004 done")
    const [first, second] = await host.prompts(id)
    await host.undo(id, second)
    await becomes(id, "T002 pending")
    expect(spec.read()).toBe(ticked(SPEC, "T004"))
    await host.redo(id)
    await becomes(id, "T002 done")
    expect(spec.read()).toBe(ticked(SPEC, "T002", "T004"))
    await host.wait(id)
    await host.undo(id, first)
    await until(() => host.plan(id).length === 0)
    await host.run(id, [setPlan(task("A", "Other work"))])
    expect(spec.read()).toBe(ticked(SPEC, "T004"))
  })

  test("a path out of the worktree is refused, by symlink too, and so is a file that the agent may not read", async () => {
    const outside = planFile(host.home.root)
    symlinkSync(outside.file, join(host.project, "link.md"))
    symlinkSync(join(host.home.root, "specs"), join(host.project, "linked"))
    const names = [outside.file, `../${outside.name}`, "link.md", outside.name.replace("specs", "linked")]
    const id = await host.create()
    for (const result of await host.run(
      id,
      names.map((name) => open(name, { done: "T002" })),
    )) {
      expect(result).toContain("outside this session's worktree")
    }
    const secret = planFile(host.project, SPEC, "secret/tasks.md")
    expect((await host.run(id, [open(secret.name)]))[0]).not.toContain("Add the type")
    expect(host.plan(id)).toEqual([])

    const later = await opened()
    rmSync(later.spec.file)
    symlinkSync(outside.file, later.spec.file)
    expect((await host.run(later.id, [done("T002")]))[0]).toContain("has become a symbolic link")
    expect(outside.read()).toBe(SPEC)
  })

  test.each([
    ["a rule for that path", { name: "locked/tasks.md" }],
    ["being the plan agent", { agent: "plan" }],
  ])("an agent that may not edit the file, by %s, cannot write it through us", async (_, session) => {
    const { id, spec } = await opened(SPEC, session)
    // OpenCode 1 moves its own reminder for the plan agent to the latest prompt.
    if (version === 1 && session.agent) host.mayBreakCache(id)
    const results = await host.run(id, [
      done("T002"),
      call("tasks", { update: [{ summary: "More" }] }),
      call("todowrite", { todos: [{ content: "Add the type", status: "completed", priority: "high" }] }),
      update("T003", "in_progress"),
    ])
    expect(results[0]).toMatch(/denied|prevents/i)
    expect(spec.read()).toBe(SPEC)
    expect(statuses(id)).toEqual(["T001 done", "T002 pending", "T003 in_progress", "T004 pending"])
  })

  test("under an ask rule the person sees the tick as a patch, and can edit the plan meanwhile", async () => {
    const { id, spec } = await opened(SPEC, { name: "asked/tasks.md" })
    for (const [answer, text] of [
      ["reject", ticked(SPEC, "T004")],
      ["once", ticked(SPEC, "T002", "T004")],
    ]) {
      host.model.script(id, [done("T002")])
      await host.send(id, "Go on.")
      const request = await until(async () => (await host.permissions(id))[0])
      expect(JSON.stringify(request)).toContain("+- [x] T002 Add the type")
      expect((await tasks("set", id, "T004", "done")).code).toBe(0)
      await host.permit(id, request.id, answer)
      await host.wait(id)
      expect(spec.read()).toBe(text)
    }
  })

  test("the command opens a file for a session, and its edits go to the file", async () => {
    const spec = planFile(host.project)
    const id = await host.create()
    expect((await tasks("open", id, spec.name)).stdout).toBe(`opened ${spec.name}\n1/4 done.\n`)
    await tasks("add", id, "Index it", "--parent", "G1")
    expect(spec.read()).toBe(SPEC.replace("Add the type\n", "Add the type\n- [ ] T005 Index it\n"))
    expect((await tasks(id)).stdout).toEndWith(`1/5 done. Kept in ${spec.name}.\n`)
    await host.run(id)
    expect(notesIn(lastRound(host, id))[0]).toContain(`It is kept in ${spec.name}`)
    const prose = write(join(host.project, "prose.md"), "- no boxes here")
    expect(await tasks("open", id, prose)).toMatchObject({ code: 64, stderr: expect.stringContaining("has no boxes") })
  })

  for (const group of [undo, gitMoves]) describe(group.name, () => group(host))
})
