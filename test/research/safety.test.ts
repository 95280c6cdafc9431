// Git loses nothing that was logged, and a mirror push sends no secret.
import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { readNotebook } from "../../src/app/research/load.ts"
import { runExperiment } from "../../src/app/research/run.ts"
import { journalFile, journalFolder } from "../../src/research/journal/paths.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { journal, projects } from "./project.ts"

const { home, project } = projects()
const insights = (directory) => readNotebook(directory).insights.map(({ text }) => text)
const atPath = (directory, id) => journal(directory, id).flatMap(({ text }) => text ?? [])

function lab(directory = home.project(crypto.randomUUID())) {
  const own = project({ directory })
  async function measure(output, during = () => {}, input = {}) {
    const execute = async (_, { onStart }) => {
      onStart()
      await own.research.inTurn(during)
      return { result: { exit: 0, timedOut: false, output }, seconds: 1 }
    }
    const call = { name: "run", command: "./bench", goal: "min loss", ...input }
    return runExperiment(own.research, call, { sessionID: "ses_a", execute })
  }
  return {
    ...own,
    measure,
    git: (command) => runGit(directory, ...command.split(" ")),
    note: (text, sessionID) => own.log({ type: "insight", text }, sessionID),
    look: () => own.research.recall("ses_a", {}),
    put: (path, text = path) => write(join(directory, path), text),
    snapshot: () => readNotebook(directory).experiments.at(-1).snapshot,
  }
}

describe("the notebook", () => {
  const COMMANDS = [
    "clean -fdx",
    "clean -ffdX",
    "clean -fd",
    "clean -f",
    "add --all",
    "stash -a",
    "stash -u",
    "stash",
    "stash pop",
    "stash drop",
    "reset --hard",
    "reset --hard HEAD~",
    "checkout -f -B other HEAD~",
    "checkout -f main",
    "checkout -- .",
    "commit --all --allow-empty -m Work",
    "gc --prune=now",
  ]

  test.each(["ignored", "committed"])("loses no event to any git commands between them, with journals %s", (kind) => {
    const step = fc.oneof(
      { weight: 3, arbitrary: fc.constantFrom(...COMMANDS) },
      { weight: 2, arbitrary: fc.constantFrom("ses_a", "ses_b", "ses_worktree", "look") },
    )
    const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 16 }), async (steps) => {
      const { directory, git, note, look, put } = lab()
      const logged = []
      const logAs = (sessionID, log = note) => log(`event ${logged.push(sessionID)}`, sessionID)
      await logAs("ses_a")
      if (kind === "committed") rmSync(join(journalFolder(directory), ".gitignore"))
      git("add --all")
      git("commit --allow-empty -m Journals")
      for (const [index, each] of steps.entries()) {
        put("README.md", `Edit ${index}`)
        if (each === "look") await look()
        else if (each === "ses_worktree") {
          const worktree = addWorktree(directory, `${directory}-${index}`, `side-${index}`)
          await logAs(each, lab(worktree).note)
          git(`worktree remove --force ${worktree}`)
        } else if (each.startsWith("ses_")) await logAs(each)
        else await (async () => git(each))().catch(() => {}) // There may be nothing to pop, or no earlier commit.
        expect(insights(directory).sort()).toEqual(logged.map((_, index) => `event ${index + 1}`).sort())
      }
      for (const sessionID of new Set(logged)) {
        await logAs(sessionID)
        const own = logged.flatMap((id, index) => (id === sessionID ? `event ${index + 1}` : []))
        expect(atPath(directory, sessionID)).toEqual(own)
      }
    })
    return fc.assert(property, { seed: 20, numRuns: 6, endOnFailure: true })
  })

  test.each(["clean -fdx", "stash -a"])("keeps its baseline when an experiment runs git %s", async (command) => {
    const { directory, git, measure, note } = lab()
    await note("Earlier", "ses_b")
    await measure("loss 1")
    expect(await measure("loss 2", () => git(command), { command })).toContain("worse than the best")
    expect([atPath(directory, "ses_b"), git("status --porcelain")]).toEqual([["Earlier"], ""])
  })

  test("is back at its path after the command has read it, with its archive and a subfolder's notebook", async () => {
    const { directory, git, note, put } = lab()
    put(".opencode/research/archive/old.jsonl", "")
    put("api/.opencode/research/old.jsonl", "")
    await note("Top")
    await lab(join(directory, "api")).note("Below")
    git("clean -fdx")
    mkdirSync(join(directory, "api"))
    for (const cwd of [directory, join(directory, "api")]) await logbook(["research"], { env: home.env, cwd })
    expect([atPath(directory), atPath(join(directory, "api"))]).toEqual([["Top"], ["Below"]])
    expect(existsSync(join(journalFolder(directory), "archive/old.jsonl"))).toBe(true)
  })

  test("is read while it is stashed, and does not stand in the way of the pop", async () => {
    const { directory, git, note, look } = lab()
    await note("Stashed")
    git("stash -a")
    expect(await look()).toContain("Stashed")
    git("stash pop")
    expect(atPath(directory)).toEqual(["Stashed"])
  })

  test("follows a person's deletions and edits, also through a later clean", async () => {
    const { directory, file, git, note, look } = lab()
    await note("Deleted", "ses_b")
    for (const text of ["Wrong", "Cut"]) await note(text)
    rmSync(journalFile(directory, "ses_b"))
    const edited = readFileSync(file, "utf8")
      .replace("Wrong", "Right")
      .replace(/.*Cut.*\n/, "")
    renameSync(write(`${file}~`, edited), file)
    expect(insights(directory)).toEqual(["Right"])
    await look()
    git("clean -fdx")
    await look()
    expect([insights(directory), atPath(directory)]).toEqual([["Right"], ["Right"]])
  })

  test("can be committed, and a committed journal can be deleted", async () => {
    const { directory, git, note } = lab()
    await note("Old", "ses_b")
    rmSync(join(journalFolder(directory), ".gitignore"))
    await note("New")
    git("add .opencode/research")
    git("commit -m Journals")
    expect(git("ls-files .opencode")).toBe(".opencode/research/ses_a.jsonl\n.opencode/research/ses_b.jsonl")
    git("rm .opencode/research/ses_b.jsonl")
    expect(insights(directory)).toEqual(["New"])
  })

  test.each(["clean -f", "add --all; reset --hard", "add --all; stash"])(
    "keeps a journal that is not committed yet through %s",
    async (commands) => {
      const { directory, git, note, look } = lab()
      await note("Old", "ses_b")
      rmSync(join(journalFolder(directory), ".gitignore"))
      git("add --all")
      git("commit -m Journals")
      await note("New")
      await look()
      for (const command of commands.split("; ")) git(command)
      expect(atPath(directory)).toEqual([])
      expect(await look()).toContain("New")
      if (commands.endsWith("stash")) git("stash pop")
      expect(atPath(directory)).toEqual(["New"])
    },
  )

  test("where it is committed, lets a person archive or empty a new journal, and delete an old one", async () => {
    const { directory, file, git, note, look } = lab()
    await note("Old", "ses_b")
    rmSync(join(journalFolder(directory), ".gitignore"))
    git("add --all")
    git("commit -m Journals")
    await note("Emptied")
    await note("Archived", "ses_c")
    await look()
    git("rm .opencode/research/ses_b.jsonl")
    git("commit -m Gone")
    mkdirSync(join(journalFolder(directory), "archive"))
    renameSync(journalFile(directory, "ses_c"), join(journalFolder(directory), "archive/ses_c.jsonl"))
    rmSync(write(file, ""))
    await look()
    expect([insights(directory), existsSync(file)]).toEqual([[], false])
  })

  test("that began outside git is kept from the first look after git init", async () => {
    const { directory, log } = project()
    await log({ type: "insight", text: "Early" })
    const { git, look } = lab(makeRepository(directory))
    await look()
    git("clean -fdx")
    expect(insights(directory)).toEqual(["Early"])
  })
})

test("exports and the report mask secrets, and the journal and the terminal keep them", async () => {
  const { directory, file, measure, note } = lab()
  const params = { api_key: "made-up-one", population: 50 }
  await measure("loss 1", undefined, { command: "DB_PASSWORD=made-up-two POP=50 ./bench", params })
  await note("It is faster against postgres://ci:made-up-three@db/shop")
  const print = async (...args) => (await logbook(args, { env: home.env, cwd: directory })).stdout
  for (const args of [
    ["research", "--json"],
    ["research", "--csv"],
    ["report", "--out", "-"],
  ]) {
    const text = await print(...args)
    expect(text).not.toMatch(/made-up-(one|two|three)/)
    expect(text).toContain("DB_PASSWORD=[masked] POP=50 ./bench")
  }
  expect(await print("research")).toContain("made-up-three")
  expect(readFileSync(file, "utf8")).toContain("made-up-two")
})

describe("a snapshot", () => {
  /** All that a mirror push sends. */
  function pushed({ directory, git }) {
    git(`init --bare ${directory}.git`)
    git(`push --mirror ${directory}.git`)
    return runGit(`${directory}.git`, "cat-file", "--batch-all-objects", "--batch")
  }

  test("has no secret file that is new, staged or edited, and says which it left out", async () => {
    const own = lab()
    const { git, put, measure, snapshot } = own
    put(".npmrc", "committed")
    makeRepository(own.directory)
    for (const path of [".npmrc", ".env", "api/.env.local", "staged.pem"]) put(path, "made-up-secret")
    put(".env.example")
    git("add staged.pem")
    await measure("loss 1", undefined, { name: "with API_KEY=made-up-secret" })
    expect(git(`ls-tree -r --name-only ${snapshot()}`)).toBe(".env.example\n.npmrc\nREADME.md")
    expect(pushed(own)).not.toContain("made-up-secret")
    expect(git(`log -1 --format=%b ${snapshot()}`).match(/secret ".*"/g)).toHaveLength(4)
  })

  test("is of other code once a setting in .env has changed", async () => {
    const { put, measure } = lab()
    put(".env", "POP=10")
    await measure("loss 2")
    put(".env", "POP=50")
    expect(await measure("loss 1")).toContain("new best")
    expect(await measure("loss 1")).toContain("repeats")
  })

  test("leaves out a heap of untracked files, says so, and keeps new source", async () => {
    const { directory, git, put, measure, snapshot } = lab()
    for (let folder = 0; folder < 21; folder++) {
      mkdirSync(join(directory, `data/${folder}`), { recursive: true })
      for (let file = 0; file < 100; file++) writeFileSync(join(directory, `data/${folder}/${file}`), "")
    }
    for (const path of ["algorithm.js", "lib/new.js"]) put(path)
    expect(await measure("loss 1")).toContain("without data/: the limit is 2,000 untracked files and 32 MB")
    expect(git(`ls-tree -r --name-only ${snapshot()}`)).toBe("README.md\nalgorithm.js\nlib/new.js")
  })

  test("of version 0.2 loses its secrets, and is still found by its id", async () => {
    const { takeSecretsFromSnapshots } = await import("../../src/common/code/old-snapshots.ts")
    const own = lab()
    const { git, put, research } = own
    const [plain, secret] = ["new.js", ".env"].map((path) => {
      put(path, path === ".env" ? "made-up-secret" : "code")
      git("add --all")
      const tree = git("write-tree")
      git(`update-ref refs/logbook/${tree} ${git(`commit-tree -p HEAD -m run ${tree}`)}`)
      return git(`rev-parse refs/logbook/${tree}`)
    })
    git("reset")
    const end = { type: "experiment_end", experiment_id: "E1", status: "success", measured: true, snapshot: secret }
    own.save(`${JSON.stringify(end)}\n`)
    await takeSecretsFromSnapshots(research.project)
    await logbook(["research", "restore", "E1", "--branch", "best"], { env: home.env, cwd: own.directory })
    expect(git("show best:new.js")).toBe("code")
    expect(pushed(own)).not.toContain("made-up-secret")
    git("gc --prune=now")
    for (const id of [plain, secret]) expect(git(`show ${id}:new.js`)).toBe("code")
    expect(git("for-each-ref refs/logbook")).toContain(plain)
  })
})
