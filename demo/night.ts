// The demo's second part: `logbook run` takes a spec to one branch. The workers are scripted, and their tests really run.
import { join } from "node:path"
import { makeRepository, runGit } from "../test/harness/git.ts"
import { write } from "../test/harness/home.ts"
import { until } from "../test/harness/until.ts"
import { block, done, put } from "../test/run/stage.ts"

export const NIGHT_ARGUMENTS = ["run", "refunds.md", "--parallel", "2", "--budget", "5"]

const SPEC = `# Refunds

## Money

- [ ] T001 Round amounts to whole cents
  - check: \`node --test money.test.js\`

## Refund route [P]

- [ ] T002 Accept POST /refunds
  - check: \`node --test refund.test.js\`

## History route [P]

- [ ] T003 List past refunds at GET /refunds
  - check: \`node --test history.test.js\`

## Fees

- [ ] T004 Work out a fee of 2%, rounded down
  - check: \`node --test fee.test.js\`

## Release

- [ ] T005 Describe refunds in the changelog
- [ ] T006 Deploy to staging
`

const source = (path, ...lines) => put(path, `${lines.join("\n")}\n`)
const testOf = (name, imports, title, ...body) =>
  source(
    `${name}.test.js`,
    'import assert from "node:assert"',
    'import test from "node:test"',
    imports,
    "",
    `test("${title}", () => {`,
    ...body.map((line) => `  ${line}`),
    "})",
  )
const routesText = (...routes) =>
  [
    ...(routes.includes(REFUND) ? ['import { cents } from "./money.js"', ""] : []),
    "export const routes = {",
    '  "GET /health": () => "ok",',
    ...routes.map((route) => `  ${route},`),
    "}",
    "",
  ].join("\n")
const routes = (...added) => put("routes.js", routesText(...added))
const money = (...lines) => source("money.js", ...lines)

const ROUTES = 'import { routes } from "./routes.js"'
const REFUND = '"POST /refunds": (store, { amount }) => store.push({ cents: cents(amount) })'
const HISTORY = '"GET /refunds": (store) => store.toReversed()'
const CENTS = "export const cents = (amount) => Math.round(amount * 100)"

const WORKERS = {
  Money: [
    money(CENTS),
    [
      testOf("money", 'import { cents } from "./money.js"', "19.99 is 1999 cents", "assert.equal(cents(19.99), 1999)"),
      done("T001"),
    ],
    "Amounts are whole cents: use `cents` from money.js.",
  ],
  "Refund route": [
    routes(REFUND),
    [
      testOf(
        "refund",
        ROUTES,
        "a refund is stored in cents",
        "const store = []",
        'routes["POST /refunds"](store, { amount: 5 })',
        "assert.deepEqual(store, [{ cents: 500 }])",
      ),
      done("T002"),
    ],
    "POST /refunds stores the amount in cents.",
  ],
  "History route": [
    routes(HISTORY),
    [
      testOf("history", ROUTES, "the latest comes first", 'assert.deepEqual(routes["GET /refunds"]([1, 2]), [2, 1])'),
      done("T003"),
    ],
    "GET /refunds lists the latest first.",
    routes(REFUND, HISTORY),
    "I kept both routes.",
  ],
  Fees: [
    money(CENTS.replace("round", "floor"), "export const fee = (amount) => cents(amount * 0.02)"),
    [
      testOf("fee", 'import { fee } from "./money.js"', "a fee is rounded down", "assert.equal(fee(9.99), 19)"),
      done("T004"),
    ],
    "The fee is 2%, rounded down.",
    [money(CENTS, "export const fee = (amount) => Math.floor((cents(amount) * 2) / 100)"), done("T001")],
    "Only the fee rounds down now.",
  ],
  Release: [
    [source("CHANGELOG.md", "# Changelog", "", "- Orders can be refunded, and past refunds listed."), done("T005")],
    block("T006", "Needs a deploy token"),
    "I am a scripted model. The changelog is written; to deploy, I need a token for staging.",
  ],
}

/** Makes the project and scripts its workers, which wait for `before()` ahead of each reply. Returns its directory. */
export function stageNight(host, before) {
  const directory = join(host.home.root, "payments")
  const files = { "refunds.md": SPEC, "package.json": '{ "type": "module" }\n', "routes.js": routesText() }
  for (const [name, text] of Object.entries(files)) write(join(directory, name), text)
  makeRepository(directory)

  const isRefundMerged = () => runGit(directory, "log", "--format=%s", "logbook/refunds").includes("Refund route")
  for (const [title, replies] of Object.entries(WORKERS)) {
    const paced = replies.map((reply) => async () => {
      await before()
      // Both routes go into the same line of one file, and this one is to come second.
      if (title === "History route" && typeof reply === "string") await until(isRefundMerged, undefined, 300_000)
      return reply
    })
    host.model.scriptPrompt(`the part "${title}"`, paced)
  }
  return directory
}
