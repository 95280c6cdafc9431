// The made-up project that the demo works on. Its tests really run; its timings come from a table.

export const SHOP = {
  "package.json": '{ "type": "module" }\n',
  "search.js": `export const settings = { index: "none", cache: false, batch: 1 }

/** The product ids for each price query. */
export function batches(ids) {
  return ids.map((id) => [id])
}
`,
  "search.test.js": `import assert from "node:assert"
import test from "node:test"
import { batches } from "./search.js"

test("every product gets its price", () => {
  const ids = Array.from({ length: 1013 }, (_, id) => id)
  assert.equal(batches(ids).flat().length, ids.length)
})
`,
  "bench.js": `import { settings } from "./search.js"

if (settings.cache) {
  console.error("out of memory")
  process.exit(1)
}
const P95 = { none: { 1: 412 }, trigram: { 1: 187, 20: 121, 100: 84, 500: 97 } }
console.log(\`p95_ms: \${P95[settings.index][settings.batch]}\`)
`,
  "migration.sql": "CREATE INDEX CONCURRENTLY products_name ON products USING gin (name gin_trgm_ops);\n",
}
