import { afterAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { readScripts, writtenFiles } from "../../src/proof/command/files.ts"
import { isTestFile } from "../../src/proof/test-files.ts"

const root = mkdtempSync(join(tmpdir(), "logbook-scripts-"))
afterAll(() => rmSync(root, { recursive: true }))

const scripts = { pretest: "tsc", test: "npm run unit", unit: "jest", loop: "npm run loop", start: "node cli.js" }
const FILES = {
  "package.json": JSON.stringify({ scripts, jest: { bail: 1 } }),
  "web/package.json": JSON.stringify({ scripts: { test: "vitest run" } }),
  "web/vitest.config.ts": "export default {}",
  "broken/package.json": "{",
  "check.sh": "make test",
  "tool.sh": "echo help",
  Makefile: "test:\n\tcc a.c",
  justfile: "test:\n  a",
  "cli.js": "#!/usr/bin/env node",
  "pyproject.toml": "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = '-q'\n",
}

function project(changes: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(root, "p"))
  for (const [path, text] of Object.entries({ ...FILES, ...changes })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
  return folder
}

const WEB = ["web/package.json", "web/vitest.config.ts"]
test.each([
  ...["npm test", "npm -s run unit", "yarn unit", "bun run test", "npm run loop", "npx jest", "pnpm exec jest"].map(
    (command) => [command, ["package.json"]],
  ),
  ...[
    "cd web && npm t",
    "npm --prefix web test",
    "pnpm -C web test",
    "yarn --cwd=web test",
    "sh -c 'cd web; npm test'",
  ].map((command) => [command, WEB]),
  ["(cd web && npm test) && just test", ["justfile", ...WEB]],
  ["./check.sh", ["Makefile", "check.sh"]],
  ["CI=1 timeout 9 bash -e check.sh --all", ["Makefile", "check.sh"]],
  ["python3 -m pytest -q", ["pyproject.toml"]],
  ...[
    "node cli.js --help",
    "./cli.js",
    "./tool.sh --help",
    "python app.py",
    "bun test",
    "cd broken && npm test",
    "'",
  ].map((command) => [command, []]),
])("%j is decided by %j", async (command, files) => {
  expect(Object.keys(await readScripts(command, project()))).toEqual(files)
})

test.each([
  [
    false,
    "npm test",
    "package.json",
    { dependencies: { a: "1" }, scripts: { ...scripts, start: "a" }, jest: { bail: 1 } },
  ],
  [true, "npm test", "package.json", { scripts: { ...scripts, unit: "jest a" }, jest: { bail: 1 } }],
  [true, "npm test", "package.json", { scripts: { ...scripts, pretest: "true" }, jest: { bail: 1 } }],
  [true, "npm test", "package.json", { scripts, jest: { testPathIgnorePatterns: ["a"] } }],
  [true, "npm test", "jest.config.js", "module.exports = {}"],
  [false, "pytest", "pyproject.toml", FILES["pyproject.toml"].replace("[]", "['a']")],
  [true, "pytest", "pyproject.toml", FILES["pyproject.toml"].replace("-q", "-k a")],
  [true, "./check.sh", "Makefile", "test:\n\ttrue"],
])("it is %j that %j changes with this %s", async (changes, command, file, content) => {
  const changed = project({ [file]: typeof content === "string" ? content : JSON.stringify(content) })
  expect(Bun.deepEquals(await readScripts(command, changed), await readScripts(command, project()))).toBe(!changes)
})

test.each([
  ["a > out.log 2>&1 < in", ["out.log"]],
  ["a 2>> 'my log' | tee -a b c >/dev/null", ["b", "c", "my log"]],
  ["{ a; } &> all; bash -c 'b > inner'", ["all", "inner"]],
  ['a > $LOG > "$(b)" >&2; echo "> c"; [[ a > b ]]', []],
])("%j writes %j", (command, files) => expect(writtenFiles(command).sort()).toEqual(files))

test.each(
  `test/a.js src/__tests__/a.ts a.test.tsx a.spec.js a_test.go test_a.py conftest.py src/__snapshots__/a.snap spec/a_spec.rb
  src/test/java/A.java CartTest.java Shop.Tests/Cart.cs tests\\a.rs pkg/testdata/in.json a.cy.ts test.js`.split(/\s+/),
)("%s is a test", (path) => expect(isTestFile(path)).toBe(true))

test.each(
  "src/latest.ts contest/a.js attest.py Latest.java specs/001/spec.md spec/design.md api.spec.yaml src/test-files.ts".split(
    " ",
  ),
)("%s is no test", (path) => expect(isTestFile(path)).toBe(false))
