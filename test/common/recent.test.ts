import { expect, test } from "bun:test"
import { Recent } from "../../src/common/recent.ts"

test("only the entries that were set last are kept", () => {
  const recent = new Recent(2)
  for (const key of "abac") recent.set(key, true)
  expect([...recent.keys()]).toEqual(["a", "c"])
})
