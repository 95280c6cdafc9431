// `logbook research restore`, `diff` and `--search`, on real repositories.
import { describe, expect, test } from "bun:test"
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, watch } from "node:fs"
import { join } from "node:path"
import { logbook, startLogbook } from "../harness/cli.ts"
import { makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { benchIn } from "./bench.ts"
import { filesIn } from "./files.ts"
import { projects } from "./project.ts"

const { home, project } = projects()

function repository(committed = { "bench.js": "start\n" }) {
  const { directory } = project()
  const at = (name) => join(directory, name)
  const put = (files) => {
    for (const [name, content] of Object.entries(files)) {
      rmSync(at(name), { recursive: true, force: true })
      if (content !== null) write(at(name), content)
    }
  }
  put(committed)
  const bench = benchIn(project, makeRepository(directory))
  return {
    ...bench,
    at,
    put,
    read: (name) => readFileSync(at(name), "utf8"),
    files: () => filesIn(directory),
    git: (...args) => runGit(directory, ...args),
    cli: (...args) => logbook(["research", ...args], { env: home.env, cwd: directory }),
    run: (loss, input) => bench.measure(`loss ${loss}`, { goal: "min loss", ...input }),
  }
}

describe("restore", () => {
  test("is exact over uncommitted work, says what it did, and is undone byte for byte", async () => {
    const repo = repository({
      "bench.js": "start\n",
      "gone.txt": "x",
      hidden: "old",
      "a/b": "b",
      ".gitignore": "*.tmp\n",
    })
    repo.git("update-index", "--skip-worktree", "hidden")
    repo.put({
      "bench.js": "best\n",
      "gone.txt": null,
      hidden: "tuned",
      "run.sh": "",
      "kind/inner": "i",
      "-é $x": "odd",
    })
    chmodSync(repo.at("run.sh"), 0o755)
    symlinkSync("bench.js", repo.at("link"))
    await repo.run(5, { name: "wide", command: "POP=50 node bench.js" })
    const best = repo.files()
    expect((await repo.cli()).stdout).toMatch(/it ran as: POP=50 node bench.js\n.*it is the code that is there now/)

    const outside = project().directory
    write(join(outside, "b"), "not the project's")
    repo.put({ "bench.js": "mine\r\n", "gone.txt": "back", hidden: "later", "later/new.js": "n", kind: "a file" })
    repo.put({ a: null, link: "no link", "-é $x": null })
    symlinkSync(outside, repo.at("a"))
    chmodSync(repo.at("run.sh"), 0o600)
    repo.git("config", "core.autocrlf", "input") // Git would keep "mine" without its carriage return.
    repo.git("add", "later")
    const gitState = () => [readFileSync(repo.at(".git/index")), repo.git("for-each-ref"), repo.git("count-objects")]
    const [mine, state] = [repo.files(), gitState()]
    expect((await repo.cli()).stdout).toMatch(/is not the code that is there now: .*\n.*logbook research restore E1\n/)

    const { code, stdout } = await repo.cli("restore", "e1")
    expect([code, repo.files()]).toEqual([0, best])
    for (const words of [
      "modified  bench.js",
      "deleted   later/new.js",
      "added     a/b",
      "POP=50 node bench.js",
      "--undo",
    ])
      expect(stdout).toContain(words)
    expect(existsSync(repo.at("later"))).toBe(false)
    expect((await repo.cli("restore", "best")).stdout).toContain("already")

    expect((await repo.cli("restore", "--undo")).code).toBe(0)
    expect([repo.files(), gitState()]).toEqual([mine, state])
    expect(readFileSync(join(outside, "b"), "utf8")).toBe("not the project's")
    expect(await repo.cli("restore", "--undo")).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("no restore"),
    })
  })

  test("covers submodules and nested clones, whose change is a new experiment", async () => {
    const library = project().directory
    write(join(library, "lib.js"), "slow\n")
    makeRepository(library)
    const repo = repository()
    repo.git("submodule", "add", library, "lib")
    repo.git("commit", "--message=Add")
    repo.put({ "clone/c.js": "one\n" })
    makeRepository(repo.at("clone"))
    await repo.run(9)
    const baseline = repo.files()
    repo.put({ "lib/lib.js": "fast\n", "lib/new.js": "new\n", "clone/c.js": "two\n" })
    expect(await repo.run(5)).toMatch(/is a new best(?!.*repeats)/)
    const best = repo.files()
    expect((await repo.cli("diff", "E2")).stdout).toMatch(/b\/clone\/c\.js\n.*\+two.*b\/lib\/lib\.js\n.*-slow\n\+fast/s)

    runGit(repo.at("lib"), "gc", "--prune=now")
    await repo.cli("restore", "baseline")
    expect(repo.files()).toEqual(baseline)
    await repo.cli("restore", "E2")
    expect(repo.files()).toEqual(best)

    repo.git("submodule", "deinit", "--force", "lib")
    expect(await repo.cli("restore", "E2")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Not restored: lib"),
    })
  })

  test("loses no file that snapshots leave out", async () => {
    const large = Buffer.alloc(3 << 20, 1)
    const repo = repository({ "bench.js": "start\n", ".gitignore": "notes.txt\n*.o\n" })
    repo.put({ ".env": "A=1", "notes.txt": "mine", shrunk: large, grown: "small", build: "a file" })
    await repo.run(5)
    const kept = { ".env": "A=2", "notes.txt": "mine", shrunk: "small now", "weights.bin": large, "x.o": "o" }
    repo.put({ ...kept, ".gitignore": "*.o\n", grown: large, build: null, "build/y.o": "o" })
    const mine = repo.files()
    expect(await repo.cli("restore", "E1")).toMatchObject({ code: 64, stderr: expect.stringContaining("build/y.o") })
    expect(repo.files()).toEqual(mine)

    repo.put({ build: null })
    const before = repo.files()
    expect((await repo.cli("restore", "E1")).stdout).toMatch(/left as they are: .*\.env.*weights\.bin.*notes\.txt/)
    for (const name of Object.keys(kept)) expect(repo.files()[name]).toEqual(mine[name])
    expect(repo.read("grown")).toBe("small")
    await repo.cli("restore", "--undo")
    expect(repo.files()).toEqual(before)
  })

  test("is undone one at a time, and edits made since are kept", async () => {
    const repo = repository()
    for (const [index, text] of ["one", "two"].entries()) {
      repo.put({ "bench.js": text })
      await repo.run(index)
    }
    repo.put({ "bench.js": "mine" })
    await repo.cli("restore", "E1")
    await repo.cli("restore", "E2")
    repo.put({ "bench.js": "edited since", other: "unrelated" })
    const { edits } = JSON.parse((await repo.cli("restore", "--undo", "--json")).stdout)
    expect([repo.read("bench.js"), readFileSync(join(edits.folder, "bench.js"), "utf8")]).toEqual([
      "one",
      "edited since",
    ])
    await repo.cli("restore", "--undo")
    expect(["bench.js", "other"].map(repo.read)).toEqual(["mine", "unrelated"])
  })

  test("that is killed in its middle loses nothing, whether it is then undone or tried again", async () => {
    const many = (text) => Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`src/${n}.js`, `${text} ${n}`]))
    const repo = repository(many("best"))
    await repo.run(5)
    const best = repo.files()
    repo.put(many("mine"))
    const mine = repo.files()
    async function killed(...args) {
      const { child, done } = startLogbook(["research", "restore", ...args], { env: home.env, cwd: repo.directory })
      const watcher = watch(repo.at("src"), () => child.kill("SIGKILL"))
      await done
      watcher.close()
    }
    await killed("E1")
    await killed("--undo")
    await repo.cli("restore", "--undo")
    expect(repo.files()).toEqual(mine)
    await killed("E1")
    await repo.cli("restore", "E1")
    expect(repo.files()).toEqual(best)
    await repo.cli("restore", "--undo")
    expect(repo.files()).toEqual(mine)
  })

  test("--branch touches no file, and bad input changes nothing", async () => {
    const repo = repository()
    repo.put({ "bench.js": "best" })
    await repo.run(5)
    repo.put({ "bench.js": "mine" })
    await repo.log({ type: "experiment_end", name: "by hand", metrics: { loss: 7 } })
    await repo.log({ type: "experiment_start", id: "E1", name: "namesake" }, "ses_b")
    expect((await repo.cli()).stdout).toContain("restore E1 --session ses_a")
    expect((await repo.cli("restore", "E1", "--session", "ses_a", "--branch", "faster")).code).toBe(0)
    expect(repo.git("show", "faster:bench.js")).toBe("best")
    for (const [args, message] of [
      [["#1", "--branch", "faster"], "already exists"],
      [["E1"], "fits several runs"],
      [["E9"], "There is no experiment"],
      [["E2"], "it ran on uncommitted changes"],
      [[], "Say what to restore"],
    ]) {
      expect(await repo.cli("restore", ...args)).toMatchObject({ code: 64, stderr: expect.stringContaining(message) })
    }
    expect(repo.read("bench.js")).toBe("mine")
    expect(readdirSync(repo.at(".git"))).not.toContain("logbook-restores")
  })
})

test("a run during which the code was edited has no known code, but one that wrote its results has", async () => {
  const repo = repository({ "bench.js": "start", "settings.txt": "1", "results.json": "0" })
  const writing = (files, disturbed) => () => {
    repo.put(files)
    return { output: "loss 1", disturbed }
  }
  const measure = (...args) => repo.measure(writing(...args), { goal: "min loss" })
  expect(await measure({ "bench.js": "edited" })).toContain("its code is unknown, since bench.js changed while it ran")
  expect(await measure({ "settings.txt": "2" })).toContain("unknown")
  expect(await measure({ "results.json": "1", "new.csv": "1" })).not.toContain("unknown")
  expect(await measure({ "results.json": "2", "new.csv": "2" })).toContain("It repeats E3.")
  expect(await measure({ "output.txt": "3" }, true)).toContain("unknown")
  expect(repo.experiments().map(({ snapshot }) => Boolean(snapshot))).toEqual([false, false, true, true, false])
  expect((await repo.cli("restore", "E1")).stderr).toContain("is not known: bench.js changed while it ran")
  expect((await repo.cli()).stdout).not.toContain("research restore")
})

test("diff gives the numbers side by side and then the patch, and --search finds what recall does", async () => {
  const repo = repository()
  await repo.measure(["loss 9", "loss 10"], { name: "plain", goal: "min loss", params: { pop: 10, seed: 1 } })
  repo.put({ "bench.js": "cached\n" })
  await repo.run(5, { name: "Cache the routes", command: "POP=50 ./bench", params: { pop: 50, seed: 1 } })
  await repo.log({ type: "insight", text: "A cache pays off" }, "ses_b")
  const { stdout } = await repo.cli("diff", "E2")
  expect(stdout).toMatch(/^ +E1 "plain" +E2 "Cache the routes"\n/)
  expect(stdout).toMatch(/\nloss +9.5 \(median of 2, 9 to 10\) +5 +-47.4%, better\n/)
  expect(stdout).toMatch(/\npop +10 +50\ncommand +.\/bench +POP=50 .\/bench\n\ndiff --git .*-start\n\+cached\n$/s)
  expect(JSON.parse((await repo.cli("diff", "E2", "E1", "--json")).stdout).patch).toContain("-cached\n+start")

  const found = (await repo.cli("--search", "cache")).stdout
  expect(found).toMatch(/E2 "Cache the routes".* \d{4}-\d\d-\d\d \d\d:\d\d · ses_a\n.*A cache pays off .* ses_b\n/s)
  const matches = JSON.parse((await repo.cli("--search", "cache", "--json")).stdout)
  const recalled = (await repo.research.recall("ses_a", { query: "cache" }))
    .split("\n")
    .filter((line) => line[0] === "-")
  expect(matches.map(({ text }) => `- ${text}`)).toEqual(recalled)
})
