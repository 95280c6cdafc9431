// Reports of what a scripted model did in the real hosts.
import { describe } from "bun:test"
import { CHROMIUM } from "../harness/browser.ts"
import { useHost } from "../host/helpers.ts"
import { PRICE } from "../ledger/support.ts"
import { useReports } from "./browser.ts"
import { logged, measured } from "./experiments.ts"
import { sessions } from "./sessions.ts"

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  const reports = useReports()
  describe.each([2, 1])("OpenCode %d", (version) => {
    const host = useHost({ version, price: PRICE, snapshots: true })
    for (const group of [sessions, version === 2 ? measured : logged]) describe(group.name, () => group(host, reports))
  })
})
