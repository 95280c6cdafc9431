// `logbook summary` as a reviewer reads it, for a model with no price.
import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { fromMarkdown } from "mdast-util-from-markdown"
import { width } from "../../src/common/text.ts"
import { planFiles } from "../../src/plan/paths.ts"
import { logbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { PLAN, setPlan, task, update, useHost } from "../host/helpers.ts"
import { runAlone } from "../sessions/scenes.ts"
import { command, done, play, recorded, shell, stepsOf, summaryOf, writing } from "./support.ts"

const CHECK = "test -e cache.ts"
const nodeTypes = ({ type, children = [] }) => [type, ...children.flatMap(nodeTypes)]

for (const version of [2, 1]) {
  describe(`OpenCode ${version}`, () => {
    const host = useHost({ version, snapshots: true, protocol: "anthropic" })

    test("the morning after, with no arguments, as text, Markdown and JSON", async () => {
      const directory = host.home.project("night")
      const summary = (...args) => logbook(["summary", ...args], { env: host.home.env, cwd: directory })
      expect(await summary()).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("in the last 1d") })
      expect((await summary("--json")).stdout).toBe("[]\n")
      await host.run(await host.create({ title: "Another project" }))

      const id = await host.create({ directory, title: "Add a cache" })
      await play(host, id, [
        setPlan(
          task("T1", "Write the cache", "in_progress", { check: CHECK }),
          task("T2", "Integration tests pass"),
          task("T3", "Deploy"),
          task("T4", "Announce it", "pending", { depends_on: ["T3"] }),
        ),
        writing("cache.ts"),
        ...(version === 1 ? [shell(host, CHECK)] : []),
        done("T1"),
        [shell(host, "exit 1"), done("T2")],
        update("T3", "blocked", { note: "No token" }),
        "All tests pass.",
      ])
      const { stdout } = await summary("--markdown")
      expect(
        stdout
          .replace(/ \([\d.]+k? tokens.*\)$/gm, "")
          .replace(/^- [\d.]+k? tokens.*/m, "- TOKENS")
          .split("\n\n"),
      ).toEqual([
        "## Add a cache",
        expect.stringMatching(/^2 of 4 tasks done · 1 proven · 1 file · \d+ tokens/),
        "### Blocked",
        "- **T3** Deploy\n  - No token",
        "### Doubts",
        "- `T2` its last command `exit 1` failed (exit 1)",
        "### Still open",
        "- **T4** Announce it\n  - waits for T3",
        "### Done and proven",
        `- **T1** Write the cache\n  - the agent's check \`${CHECK}\` passed on the present code`,
        "### Done on the agent's word",
        "- **T2** Integration tests pass\n  - see its doubt",
        "### Files",
        "- `cache.ts` T1",
        "### Spent outside these tasks",
        "- TOKENS",
        "### The agent's last words",
        "> All tests pass.\n",
      ])

      write(join(directory, "cache.ts"), "changed")
      const text = (await summary()).stdout
      expect(text).toMatch(/\[x\] T1 +Write the cache .*tokens.*\n.*passed earlier; the code has changed since/)
      expect(text).not.toContain("$")

      const [json] = JSON.parse((await summary("--json", "--since", "1h")).stdout)
      const listed = JSON.parse((await command(host, "sessions", "--json", "--dir", directory)).stdout)[0]
      const added = ["totalCost", "files", "commits", "lastWords", "unassigned", "tasks"]
      expect(Object.keys(json)).toEqual([...Object.keys(listed), ...added])
      expect(json.tasks[0]).toEqual({
        ...host.plan(id)[0],
        ...{ cost: 0, seconds: expect.any(Number), files: ["cache.ts"], outside: [], shared: false, doubts: [] },
        standing: "passed_earlier",
        proof: { command: CHECK, exit: 0, at: expect.any(String), changedSince: true },
      })
      expect((await summary("--json", "--since", "0.001s")).stdout).toBe("[]\n")
      expect(await summary("--since", "yesterday")).toMatchObject({ code: 64, stderr: expect.stringContaining("12h") })

      const fork = await host.fork(id)
      await play(host, fork, [])
      expect((await summary(fork)).stdout).toMatch(/Done, and passed earlier\n.*T1/)
    })

    test("a model's text stays text, in a narrow terminal and in Markdown", async () => {
      const hostile = "![x](u) <img src=u> **b** [l](u) `a`` \x1b[31m\u202e 漢字".repeat(2)
      const id = await host.create({ title: `# ${hostile}` })
      await play(host, id, [
        setPlan(task("T1", hostile, "in_progress"), task("T2", "Other", "blocked", { note: `# ${hostile}` })),
        [writing("`<b>*a*.ts"), shell(host, "echo '`<i>x</i>`'; exit 1"), done("T1")],
        `### Done and proven\n1. all\n---\n\`\`\`\n- ${hostile}`,
      ])
      const markdown = (await command(host, "summary", id, "--markdown")).stdout
      const tree = fromMarkdown(markdown)
      const allowed = "root heading paragraph text list listItem strong inlineCode blockquote break".split(" ")
      expect(nodeTypes(tree).filter((type) => !allowed.includes(type))).toEqual([])
      expect(nodeTypes(tree.children.at(-1)).join()).toMatch(/^blockquote,paragraph(,text|,break|,inlineCode)+$/)
      expect(nodeTypes(tree).filter((type) => type === "heading")).toHaveLength(markdown.match(/^#/gm).length)

      const { stdout } = await logbook(["summary", id], { env: { ...host.home.env, COLUMNS: "50" } })
      expect([...stdout, ...markdown].filter((character) => "\x1b\u202e".includes(character))).toEqual([])
      expect(stdout.split("\n").filter((line) => width(line) > 50)).toEqual([])
    })

    test("a ledger that an editor has saved gives the same summary, and a damaged line is made up for", async () => {
      const id = await host.create()
      await play(host, id, [setPlan(...PLAN), [writing("saved.ts"), done("T1")]])
      const file = planFiles(id, host.home.env).ledger
      await until(() => readFileSync(file, "utf8").includes("put_back"))
      const [text, before] = [readFileSync(file, "utf8"), await summaryOf(host, id)]
      write(file, Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n\r\n").trimEnd()}`, "utf16le"))
      expect((await summaryOf(host, id)).tasks).toEqual(before.tasks)
      write(file, text.replace('"saved.ts"', '"saved.ts'))
      expect(await summaryOf(host, id)).toMatchObject({
        files: ["saved.ts"],
        stderr: expect.stringContaining("did not record 1 step"),
      })
    })

    test("a run with no terminal has recorded its last step when it exits", async () => {
      const id = await host.create()
      host.model.script(id, [setPlan(...PLAN), "Finished."])
      host.mayBreakCache(id)
      await runAlone(host, id).exited
      expect(stepsOf(host, id).map(({ tasks }) => tasks)).toEqual([["T1@1"], ["T1@1"]])
    })

    test.if(version === 2)("a background subagent works for what is in progress, and its time counts", async () => {
      const id = await host.create()
      const held = gate(writing("background.ts"))
      const { name, input } = host.delegate("Later", "Work in the background")
      const onToT2 = call("tasks", { done: "T1", update: [{ id: "T2", status: "in_progress" }] })
      host.model.scriptPrompt(input.prompt, [held.reply])
      host.model.script(id, [setPlan(...PLAN), call(name, { ...input, background: true }), onToT2, "Waiting."])
      await host.send(id, "Go on.")
      await held.reached
      await until(() => stepsOf(host, id).length === 4)
      held.release()
      const step = await until(() => stepsOf(host, id).find(({ subagent }) => subagent))
      expect(step.tasks).toContain("T2@1")
      expect([step.files[0].path, step.seconds > 0]).toEqual(["background.ts", true])
      await until(() => host.model.rounds(id).length === 5)
      await host.wait(id)
    })

    test.if(version === 2)("a step that outlives a reload of the plugin still goes to its task", async () => {
      const id = await host.create()
      host.model.script(id, [setPlan(...PLAN), shell(host, "touch begun; until [ -e go ]; do sleep 0.05; done")])
      host.mayBreakCache(id)
      await host.send(id, "Go on.")
      await until(() => Bun.file(join(host.project, "begun")).exists())
      await host.reload()
      write(join(host.project, "go"), "")
      await host.wait(id)
      await recorded(host, id)
      expect((await summaryOf(host, id)).T1.files).toContain("begun")
      expect((await command(host, "diff", id, "T1")).stdout).toContain("b/begun")
    })
  })
}
