import { beforeEach, expect, test } from "bun:test"
import { readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { PlanStore } from "../../src/app/plans/store.ts"
import { linkTo } from "../../src/plan/mirror/link.ts"
import { progress } from "../../src/plan/model/progress.ts"
import { planFolder } from "../../src/plan/paths.ts"
import { ROOT, write } from "../harness/home.ts"
import { KILLS, KILLS_TIMEOUT_MS, killedRuns } from "../harness/kills.ts"
import { useScratchHome } from "../plan/support.ts"

const home = useScratchHome()
const TEXT = `\ufeff# Plan\r\n\r\n${Array.from({ length: 60 }, (_, n) => `- [ ] Task ${n}\r\n`).join("")}\r\nThe end`
/** Long enough for a few whole writes, so that a kill can come at any point of one. */
const LIFE_MS = 80
/** Then all starts afresh, so that a long soak does not run out of tasks. */
const KILLS_A_PLAN = 4

const file = () => join(home.root, "tasks.md")
const killed = (kind) => killedRuns(join(import.meta.dir, "writer.ts"), [kind, home.root], home, KILLS, LIFE_MS)
function startAfresh() {
  rmSync(planFolder(), { recursive: true, force: true })
  write(file(), TEXT)
}

beforeEach(() => {
  // The bundled writer still loads its decoder by name.
  symlinkSync(join(ROOT, "node_modules"), join(home.root, "node_modules"))
  startAfresh()
})

test(
  `a plan file's writer that is killed at ${KILLS} random moments leaves it whole, with all that it acknowledged`,
  async () => {
    let [kills, ticks, added] = [0, 0, []]
    for await (const acknowledged of killed("file")) {
      const text = readFileSync(file(), "utf8")
      expect(text.replace(/\r\n- \[.\] Added [\d-]+/g, "").replaceAll("[x]", "[ ]")).toBe(TEXT)
      added.push(...acknowledged.filter((line) => line !== "ticked"))
      for (const summary of added) expect(text).toContain(`] ${summary}\r\n`)
      const boxes = text.match(/\[x\]/g).length
      expect(boxes - ticks - acknowledged.filter((line) => line === "ticked").length).toBeOneOf([0, 1])
      ticks = boxes

      const { tasks, warning } = await new PlanStore("writer").recordOutsideEdits()
      expect([progress(tasks), warning]).toMatchObject([{ done: boxes, total: text.match(/- \[/g).length }, undefined])
      if (++kills % KILLS_A_PLAN > 0) continue
      startAfresh()
      ticks = 0
      added = []
    }
    expect(kills).toBe(KILLS)
  },
  KILLS_TIMEOUT_MS,
)

test(
  `a claim's writer that is killed at ${KILLS} random moments loses no claim, and no task is taken twice`,
  async () => {
    let [kills, claims] = [0, []]
    for await (const acknowledged of killed("claim")) {
      claims.push(...acknowledged)
      const { after } = await new PlanStore("reader").openFile(linkTo(home.root, "tasks.md"), { by: "person" })
      const seen = [...after.file.taken].map(([id, { sessionID }]) => `${sessionID} ${id}`)
      expect(seen).toEqual(expect.arrayContaining(claims))
      expect(seen.length - claims.length).toBeOneOf([0, 1])
      expect(readFileSync(file(), "utf8")).toBe(TEXT)
      claims = ++kills % KILLS_A_PLAN > 0 ? seen : []
      if (claims.length === 0) startAfresh()
    }
    expect(kills).toBe(KILLS)
  },
  KILLS_TIMEOUT_MS,
)
