import { expect, test } from "bun:test"
import { spawnSync } from "node:child_process"
import fc from "fast-check"
import { flawOf } from "../../src/proof/command/flaw.ts"
import { commandsOf } from "../../src/proof/command/lines.ts"
import { flawAdvice, flawText } from "../../src/proof/present/flaw.ts"
import { seeded } from "../plan/support.ts"

const lines = (text: string) => text.trim().split("\n")

test.each([
  ...lines(`
set -o pipefail; npm test | tail -20
set -euo pipefail; npm test 2>&1 | tee log; npm run lint
set -o pipefail && npm test | tail
bash -o pipefail -c 'npm test | tail'
bash -ec 'npm test; npm run lint'
npm test | grep -q ok
npm test 2>&1 | tail -5 | grep -q 'fail 0'
node cli.js | sort | diff - want
curl -s localhost:3000 | jq -e .ok
cat data | node check.js
bash -c 'npm test' | grep -q ok
(npm test | tail) | grep -q ok
node -v; npm test
git stash; npm test; s=$?; git stash pop; exit $s
node cli.js | awk '$1 > 3 { exit 1 }'
node cli.js | sort -c
echo '1 2' | node cli.js
set -e; a; b
a && echo ok
a || exit 1
a || { echo bad; exit 1; }
a || (echo bad; exit 1)
a || false
a && echo ok || { echo bad; false; }
test -f x || test -f y
cd d; npm test
cd d
export X=1; npm test
X=1 timeout 60 npm test
source .venv/bin/activate; pytest
[ -f .env ] && . ./.env; npm test
[ -d node_modules ] || npm ci; npm test
[ -n "$CI" ] && export X=1; npm test
rm -rf dist; npm run build
docker rm db || true; npm test
./server & sleep 1; curl -f localhost
npm start & p=$!; sleep 1; curl -f localhost; s=$?; kill $p; exit $s
npm test & p=$!; wait $p
npm test; s=$?; cleanup; exit $s
npm test; exit $?
npm test; exit
npm test | tail; exit \${PIPESTATUS[0]}
npm test; exit $LASTEXITCODE
npm test || bad=1; npm run lint || bad=1; exit \${bad:-0}
node cli.js --bad; test $? -eq 2
node cli.js --bad; [[ $? == 2 ]]
node gen.js; test -f out
npm test > log 2>&1; grep -q 'fail 0' log
npm test | tee log; cat log | grep -q ok
out=$(node cli.js); echo "$out" | grep -q ok
test "$(node cli.js | wc -l)" -eq 3
echo hi; exit 3
! grep -q TODO f
! grep -q a f && ! grep -q b f && test -f f
false
ls f
cat f
sleep 5; test -f x
command -v node
if grep -q TODO f; then echo left; exit 1; fi
if npm test; then echo ok; else exit 1; fi
for f in *.js; do node --check $f || exit 1; done
set -e; for f in a b; do test -f $f; done
for i in 1 2 3; do curl -f localhost && break; sleep 1; done; curl -f localhost
for i in 1 2 3; do curl -f localhost && exit 0; sleep 1; done; exit 1
until curl -f localhost; do sleep 1; done; npm test
die() { echo "$1"; exit 1; }; a || die a; b || die b
trap 'rm -f tmp' EXIT; npm test
case $(node -v) in v20*) ;; *) exit 1;; esac
: \${TOKEN:?}
grep -q '|| true' f
node -e 'a || true; b | tail'
npm test # | tail
npm test; if ($LASTEXITCODE -ne 0) { exit 1 }
Test-Path "C:\\dir\\"
for f (*.js) node $f`),
  "npm test\nnpm run lint",
  "npm test\necho ok",
  "cd web\nnpm test",
  "set -e\ncd web\nnpm test\nnpm run lint",
  "python3 - <<'END'\nassert 1\nEND",
  "cat > in <<END\na\nEND\nnode cli.js in",
])("%j is a sound check", (check) => expect(flawOf(check)).toBeUndefined())

test.each([
  ["npm test | tail -20", "|"],
  ["npm test 2>&1 | tee log", "|"],
  ["cd web && npm test | tail", "|"],
  ["npm test | tail && npm run lint", "|"],
  ["npm test | tail; exit $?", "|"],
  ["npm test | tail; test $? -eq 0", "|"],
  ["npm test | grep ok | wc -l", "|"],
  ["set -e; npm test | cat", "|"],
  ["(set -o pipefail); npm test | tail", "|"],
  ["set -o pipefail; bash -c 'npm test | tail'", "|"],
  ["npm test || true", "||"],
  ["npm test || echo failed", "||"],
  ["npm test || exit 0", "||"],
  ["npm test && echo ok || echo no", "||"],
  ["cd web && npm test || true", "||"],
  ["(npm test || :) && npm run lint", "||"],
  ["{ npm test || true; } > log", "||"],
  ["timeout 9 sh -lc 'npm test || true'", "||"],
  ["npm test || (exit 1); echo done", "||"],
  ["npm test; echo done", ";"],
  ['npm test; echo "exit: $?"', ";"],
  ["npm test; exit 0", ";"],
  ["npm test; npm run lint", ";"],
  ["npm test; test -f x", ";"],
  ["npm test; rm -f tmp", ";"],
  ["npm test > log; tail log", ";"],
  ["npm test > log; npm run lint > log", ";"],
  ["set -e; set +e; npm test; true", ";"],
  ["f() { npm test; return 0; }; f", ";"],
  ["cd web\nnpm test\nnpm run lint", ";"],
  ["test -f x\nnpm test | tail", "|"],
  ["set -o pipefail; (npm test; npm run lint) | tail", ";"],
  ["./server & npm test; kill %1", ";"],
  ["npm test &", "&"],
  ["npm test & npm run lint & wait", "&"],
  ["if npm test; then echo ok; else echo no; fi", "if"],
  ["for d in a b; do npm test; done", "loop"],
])("%j hides the failure of npm test at %s", (check, by) => {
  expect(flawOf(check)).toMatchObject({ kind: "hides_failure", by, command: expect.stringMatching(/^npm test/) })
})

test.each(["a; b", "false || true", "test -f a; test -f b", "cat f | head", "ls f; echo $?", "grep -c a f | cat"])(
  "%j hides a failure",
  (check) => expect(flawOf(check)?.kind).toBe("hides_failure"),
)

test.each([
  ...["true", ":", "echo ok", "exit 0", "sleep 1", "pwd", "ls -la", "# npm test", "", "/bin/true", "X=1", "[ 1 ]"],
  ...["test 1 = 1", "echo a && echo b", "true || npm test", "exit 0; npm test", "bash -c true", "echo a\necho b"],
])("%j tests nothing", (check) => expect(flawOf(check)).toEqual({ kind: "tests_nothing" }))

test("a check that breaks off is unfinished", () => {
  expect(flawOf("npm test &&")).toEqual({ kind: "unfinished", lacks: "command" })
  expect(flawOf("grep -q 'a f")).toEqual({ kind: "unfinished", lacks: "quote" })
})

test("a flaw is told with its command and a remedy", () => {
  const flaw = flawOf("npm test | tail") ?? { kind: "tests_nothing" }
  expect(flawText(flaw)).toBe("the pipe hides a failure of `npm test`")
  expect(flawAdvice(flaw)).toContain("set -o pipefail")
})

test("a long list of commands is judged too", () => {
  const many = Array.from({ length: 30 }, (_, index) => `test -f f${index}`)
  expect(flawOf(many.join(" && "))).toBeUndefined()
  expect(flawOf(`${many.join(" && ")} || true`)?.kind).toBe("hides_failure")
  expect(flawOf(`${many.join("; ")}; echo done`)?.kind).toBe("hides_failure")
})

test("what is too long, too deep or endless gets the benefit of the doubt", () => {
  const deep = (open: string, close: string) => `${open.repeat(2000)}a${close.repeat(2000)}`
  for (const check of ["a && ".repeat(1e5), deep("( ", " )"), deep("$(", ")"), deep("{ ", "; }"), "f() { f; f; }; f"]) {
    expect(flawOf(check)).toBeUndefined()
  }
})

test("no text makes it throw", () => {
  const signs = fc.constantFrom(
    ..."a ; | || && & ( ) { } ' \" ` $( $? \n <<E E if then fi for do done ! # \\ exit f() [[ ]] (( bash -c".split(" "),
  )
  const holds = (words: string[]) => {
    const check = words.join(" ")
    const flaw = flawOf(check)
    if (flaw) expect(flawText(flaw)).not.toContain("\n")
    for (const command of commandsOf(check)) expect(check).toContain(command)
  }
  fc.assert(fc.property(fc.array(signs, { maxLength: 14 }), holds), seeded(3000))
})

test.skipIf(process.platform === "win32")("Bash agrees on whether the one test in a script can fail it", () => {
  const idle = fc.constantFrom("true", "echo ok", "exit 0", "set -e", "set -o pipefail")
  const wraps = fc.constantFrom<(inner: string, other: string) => string>(
    ...[" && ", " || ", "; "].flatMap((sign) => [(a, b) => `{ ${a}${sign}${b}; }`, (a, b) => `{ ${b}${sign}${a}; }`]),
    (a) => `{ ${a} | cat; }`,
    (a) => `( ${a} )`,
    (a) => `{ ${a} || exit 1; }`,
    (a, b) => `if ${a}; then ${b}; fi`,
    (a, b) => `if ${a}; then ${b}; else exit 1; fi`,
  )
  const scripts = fc
    .array(fc.tuple(wraps, idle), { maxLength: 4 })
    .map((layers) => layers.reduce((inner, [wrap, other]) => wrap(inner, other), "pytest"))
  const holds = (script: string) => {
    const passes = (code: number) => spawnSync("bash", ["-c", `pytest() { return ${code}; }; ${script}`]).status === 0
    expect(flawOf(script) === undefined).toBe(passes(0) !== passes(1))
  }
  fc.assert(fc.property(scripts, holds), seeded(250))
})

test.each([
  ["a\nb", ["a", "b"]],
  ["a\r\n\r\n# why\r\nb  'x  y'; c\r\n", ["a", "b  'x  y'; c"]],
  ["a &&\n  b\nc \\\n  d", ["a &&\n  b", "c \\\n  d"]],
  ["echo 'a\nb'\nc", ["echo 'a\nb'", "c"]],
  ["cat <<E | a\nx\nE\nb", ["cat <<E | a\nx\nE", "b"]],
  ["cat <<E; a\nx\nE\nb", ["cat <<E; a\nx\nE", "b"]],
  ["if a; then\n b\nfi\nc", ["if a; then\n b\nfi", "c"]],
  ["(cd d && a)\nX=1 b\ncd e && c", ["(cd d && a)", "X=1 b", "cd e && c"]],
  ["a\n(b; exit $?)\nsh -c 'c; exit $?'", ["a", "(b; exit $?)", "sh -c 'c; exit $?'"]],
])("%j is split at its own line breaks", (check, commands) => expect(commandsOf(check)).toEqual(commands))

test.each([
  "cd d\na",
  "export X=1\na",
  "set -e\na",
  ". env\na",
  "X=1\na",
  "f() { a; }\nf",
  "a &\nb",
  "a\ntest $? = 2",
  "a\n'b",
])("%j stays one command", (check) => expect(commandsOf(check)).toEqual([check]))
