// A process that appends to the ledger of session "s" until it is killed. It prints the id of each entry that is stored.
import { writeSync } from "node:fs"
import { Ledger } from "../../src/ledger/ledger.ts"

const ledger = new Ledger("s")
for (let number = 0; ; number++) {
  const id = `${process.pid}-${performance.timeOrigin}-${number}`
  // Some entries span several pages, where a kill can cut a write short.
  ledger.add({ type: "test", at: new Date().toISOString(), id, filler: "x".repeat(number % 4 ? 100 : 20_000) })
  writeSync(1, `${id}\n`)
}
