import { expect, test } from "bun:test"
import fc from "fast-check"
import { isSecretFile, mask } from "../../src/common/secrets.ts"
import { ROOT } from "../harness/home.ts"

const RANDOM = "q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Hf5Js0PgAeUiO"

/** Each secret is made up, and stands between ‹ and ›. */
const WITH_SECRETS = [
  "API_KEY=‹hunter› ./deploy.sh",
  'export STRIPE_KEY=\'‹two words›\' && DB_PASS="‹a\\"b›" npm start',
  "PGPASSWORD=‹1234› psql -h db",
  "docker run -e AWS_SECRET_ACCESS_KEY=‹wJal/rXU+tn› app",
  "I ran `GITHUB_TOKEN=‹abcdef› gh pr list` (with SECRET=‹abc›).",
  'API_KEY="‹cut off in the mid…›',
  "deploy --token ‹abcdef› --api-key=‹xyz› --password '‹p w›' --verbose",
  '{"apiKey": "‹abc›", "client_secret":"‹def›", "user": "ci"}',
  String.raw`curl -d "{\"password\":\"‹abc›\"}" localhost`,
  "const apiToken = '‹abc›'",
  "password: ‹hunter22›",
  "The staging password is ‹hunter22›, and the token for the CI user was `‹abc123def›`.",
  "Log in as admin with password ‹s3cret!›. I set the API key to '‹q7Zk2Lm9›'",
  "aws_secret_access_key = ‹wJalrXUtn7FEMI›",
  "//registry.example/:_authToken=‹abcdef›",
  "curl -H 'Authorization: Bearer ‹abcdef›' -H 'X-Api-Key: ‹abc123def›' localhost",
  'curl -H "Authorization: Basic ‹dXNlcjpwYXNz›" -H "Cookie: ‹sid=abc; a=b›"',
  "401 for bearer ‹abc123def456›",
  "psql postgres://app:‹p@ss:w0rd›@db.example:5432/shop",
  "psql postgres://app:‹cut-off›…",
  "redis://:‹secret›@localhost",
  `git clone https://‹${RANDOM}›@git.example/shop.git`,
  `https://maps.example/v1?q=x&key=‹${RANDOM}›&access_token=‹abc›&page=2`,
  "curl -sS -u admin:‹hunter› localhost; mysql -u root -p‹hunter› shop; sshpass -p ‹hunter› ssh db",
  "docker login -u ci -p ‹hunter› registry.example",
  "https://hooks.slack.com/services/‹T0/B0/abc›",
  `-----BEGIN RSA PRIVATE KEY-----\n‹${RANDOM}\n${RANDOM}\n›-----END RSA PRIVATE KEY-----`,
  ...["ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-1", "AIza", "npm_", "hf_"].map(
    (prefix) => `Incorrect key provided: ‹${prefix}${RANDOM}›, sorry`,
  ),
  `‹AKIA${"Q7ZK".repeat(4)}› and ‹eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}›`,
]

const ORDINARY = [
  "git revert 9fceb02d0ae598e95dc970b74767f19372d61af8 && git push -u origin fix:main",
  "ses_d3a3bf4a3ffeH9ZkeJPe4Lh2H9 123e4567-e89b-12d3-a456-426614174000 T007 sha512-q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Hf5Js0PgAeUiO==",
  "NODE_ENV=production POP=50 PWD=/srv MAX_TOKENS=4096 SORT_KEY=name node bench.js --key name",
  "ms_per_token=12.5 tests_pass=12 pass=3 eos_token=end tokenizer=bpe author=me",
  'API_KEY=$API_KEY TOKEN="$(cat token.txt)" SECRET=<yours> USE_AUTH=true ./deploy.sh',
  'curl -H "Authorization: Bearer $TOKEN" https://ci:$PASSWORD@example.com',
  "Set API_KEY= in .env, and add a --password flag",
  "The password is in the vault. The token is expired! The secret is $SECRET, and the password is 12-character",
  "Send the token to https://127.0.0.1:8080/v1, and write the secret to ./k8s/db.yaml or the token to src/v2/auth.ts",
  "SyntaxError: Unexpected token: identifier",
  "Reset password: send the email. Bearer tokens expire. Authorization: required",
  "const token = await getToken(); if (password === input) login(token=read_token())",
  "interface Login { password: string; apiKey: string }",
  "http://localhost:3000/@vite/client git@github.com:shop/shop.git ssh://git@host:22/shop",
  "mkdir -p out && docker run -u 1000:1000 -p 80:80 app && mysql -p shop",
  "docker login --password-stdin registry.example; psql --no-password shop",
  "src/auth/token.ts:12:5 task-management-for-the-whole-team-2 sk-learn-compatible-estimators",
]

test.each(WITH_SECRETS)("masks %s", (marked) => {
  const masked = mask(marked.replace(/[‹›]/g, ""))
  expect(masked).toBe(marked.replace(/‹[^›]*›/g, "[masked]"))
  expect(mask(masked)).toBe(masked)
})

test.each(ORDINARY)("leaves %s", (text) => expect(mask(text)).toBe(text))

test("a secret is masked whatever lines stand around it", () => {
  const lines = fc.array(fc.constantFrom(...ORDINARY, ...WITH_SECRETS), { maxLength: 6 })
  const property = fc.property(lines, (marked) => {
    const text = marked.join("\n")
    expect(mask(text.replace(/[‹›]/g, ""))).toBe(text.replace(/‹[^›]*›/g, "[masked]"))
  })
  fc.assert(property, { seed: 20 })
})

test("the value of a secret variable is masked wherever it stands, unless it is a plain word", () => {
  const script = `import { mask } from "./src/common/secrets.ts"; console.log(mask("postgres refused ${RANDOM}"))`
  const env = { SHOP_TOKEN: RANDOM, POSTGRES_PASSWORD: "postgres" }
  const { stdout } = Bun.spawnSync([process.execPath, "-e", script], { cwd: ROOT, env })
  expect(stdout.toString()).toBe("postgres refused [masked]\n")
})

test("knows the files that hold secrets from their samples", () => {
  const secret = [".env", "api/.env.local", "api\\.env.production", "prod.env", ".envrc", "id_ed25519", "tls/site.key"]
  const open = [".env.example", ".env.local.sample", "example.env", "env.ts", ".env.d.ts", "id_rsa.pub", ".env/bin/pip"]
  expect([...secret, ...open].filter(isSecretFile)).toEqual(secret)
})
