// What the server half imports at its start is read in each project, whether a session needs it or not.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { ROOT } from "../harness/home.ts"

const SOURCE = join(ROOT, "src")
const ON_FIRST_USE =
  /^(?:opencode\/v1|sessions\/database|research\/(?:output|present|input)|proof\/(?:command|output|doubts|present)|app\/(?:proof|plans\/agent-edit))\//

test("the server half starts without the code that only some sessions need", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" })
  const files = new Set([join(SOURCE, "opencode", "index.ts")])
  for (const file of files) {
    for (const { kind, path } of transpiler.scanImports(readFileSync(file, "utf8")))
      if (kind === "import-statement" && path.startsWith(".")) files.add(join(dirname(file), path))
  }
  const loaded = [...files].map((file) => relative(SOURCE, file).replaceAll("\\", "/"))
  expect(loaded).toContain("app/plans/store.ts")
  expect(loaded.filter((file) => ON_FIRST_USE.test(file))).toEqual([])
})
