// The report of experiments that a scripted model ran in real OpenCode.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { useProject } from "../host/helpers.ts"

export function measured(shared, reports) {
  const host = useProject(shared)

  test("the report's command brings back the best run within the limit", async () => {
    const experiment = (name, length, time, goal) => [
      call("write", { path: "bench.sh", content: `echo "length ${length}"\necho "time: ${time} ms"\n` }),
      call("research_run", { name, command: "sh bench.sh", goal }),
    ]
    await host.run(await host.create(), [
      [
        ...experiment("As given", 200, 10, "min length, time < 2 s"),
        ...experiment("2-opt", 100, 900),
        ...experiment("Anneal", 50, 4000),
      ],
    ])
    await reports.open(await reports.write(host.project, host.home.env))
    expect(await reports.texts(".lead h3, .lead .figure")).toEqual(["Best length · measured by Logbook", "100 −50.0%"])
    expect(await reports.texts("td.outcome")).toEqual(["succeeded", "best", "past a limit"])
    expect(await reports.page.locator(".limit").count()).toBe(1)

    const [command] = await reports.texts(".restore pre")
    await logbook(command.split(" ").slice(1), { cwd: host.project, env: host.home.env })
    expect(readFileSync(join(host.project, "bench.sh"), "utf8")).toContain("length 100")
  })
}

export function logged(shared, reports) {
  const host = useProject(shared)

  test("logged numbers show as reported, and uncommitted code is not offered for restoring", async () => {
    write(join(host.project, "bench.sh"), "not committed")
    const end = (name, length) =>
      call("research_log", { type: "experiment_end", name, status: "success", metrics: { length } })
    await host.run(await host.create(), [
      call("research_log", { type: "goal", text: "min length" }),
      end("As given", 200),
      end("2-opt", 100),
    ])
    await reports.open(await reports.write(host.project, host.home.env))
    expect(await reports.texts(".lead h3, .lead .figure")).toEqual([
      "Best length · reported, not measured",
      "100 −50.0%",
    ])
    expect(await reports.texts(".restore")).toEqual([expect.stringContaining("it ran on uncommitted changes")])
  })
}
