// The command's source as one compiled file. It starts in less than half the time, and the tests start it very often.
import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { digestOf } from "../../src/common/digest.ts"
import { fingerprint, namesIn } from "../../src/common/files.ts"
import { ROOT, write } from "./home.ts"
import { madeOnce } from "./made-once.ts"

const CACHE = join(ROOT, "node_modules/.cache/command")
const ENTRY = `import { main } from ${JSON.stringify(join(ROOT, "src/cli/main.ts"))}\nmain(process.argv)\n`
// Bytecode is CommonJS, which is not strict by itself as modules are.
const FLAGS = ["--target=bun", "--bytecode", '--banner="use strict";']
let program

/** Compiles it anew if a source has changed. */
export function compiledCommand() {
  if (program) return program
  const sources = ["package-lock.json", "test/harness/compiled.ts", ...new Bun.Glob("src/**").scanSync(ROOT)].sort()
  const version = digestOf(JSON.stringify(sources.map((name) => [name, fingerprint(join(ROOT, name))])), 12)
  const folder = madeOnce(join(CACHE, version), (draft) => {
    const outdated = namesIn(CACHE).filter((name) => !name.startsWith(version))
    for (const name of outdated) rmSync(join(CACHE, name), { recursive: true, force: true })
    execFileSync(process.execPath, ["build", write(join(draft, "logbook.ts"), ENTRY), "--outdir", draft, ...FLAGS])
  })
  program = join(folder, "logbook.js")
  return program
}
