import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import * as v from "valibot"
import { Ledger } from "../../src/ledger/ledger.ts"
import { planFiles } from "../../src/plan/paths.ts"
import { KILLS, KILLS_TIMEOUT_MS, killedRuns } from "../harness/kills.ts"
import { useScratchHome } from "../plan/support.ts"

const home = useScratchHome()
const Stored = v.object({ id: v.string() })
/** Then the file starts afresh, so that a long soak does not read gigabytes. */
const KILLS_A_FILE = 10

test(
  `a ledger's writer that is killed at ${KILLS} random moments loses nothing that it acknowledged`,
  async () => {
    let expected = []
    let kills = 0
    for await (const acknowledged of killedRuns(join(import.meta.dir, "writer.ts"), [], home)) {
      const stored = new Ledger("s").entries(Stored).map(({ id }) => id)
      expected.push(...acknowledged)
      expect(stored.slice(0, expected.length)).toEqual(expected)
      expect(stored.length - expected.length).toBeOneOf([0, 1])
      const isFull = ++kills % KILLS_A_FILE === 0
      if (isFull) rmSync(planFiles("s").ledger)
      expected = isFull ? [] : stored
    }
    expect(kills).toBe(KILLS)
  },
  KILLS_TIMEOUT_MS,
)
