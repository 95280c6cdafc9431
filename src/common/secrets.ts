// Secrets in text that is made to be sent on, and the files that hold them. A secret is known by its name, its place or
// its issuer's prefix, never by looking random: so do commit hashes and ids. Every pattern takes linear time.

const MASK = "[masked]"
/** A page has thousands of numbers and single words, which need no search. */
const SHORTEST_WITH_SECRET = 7

const PASSWORD_NAME = /(?:password|passwd|passphrase|_pass|_pwd|_pw|sshpass)$/
const KEY_NAME =
  /(?:secret|token|credentials?|_auth|_pat|_dsn|webhook(?:_url)?|secret_key_base|(?:api|access|account|app|auth|client|deploy|encryption|license|master|private|secret|service|signing|subscription)_?key)$/
/** In capitals, any `…_KEY` is taken for a secret, but for these. */
const OPEN_KEY_NAME = /(?:public|publishable|primary|foreign|sort|partition|cache|storage|idempotency)_key$/
/** A language model's tokens. */
const WORD_TOKEN_NAME = /(?:^|_)(?:per|max|min|first|next|last|bos|eos|pad|unk|sep|cls|mask|stop)_token$/

/** What stands in for a value: a variable, a template, a switch or an earlier mask. */
const NO_VALUE =
  /^(?:\$[{(A-Za-z_]|\{\{|\{(?:env|file):|<|%\w+%$|\[masked|[*.…x]+$|(?:true|false|null|none|undefined)$|$)/i
const CODE = /^[A-Za-z_][\w.]*[([]|^(?:process\.env|os\.environ|this|self)\./

/** In quotes, which JSON may have escaped and a cut may have left open, or else up to the end of a shell word. */
const VALUE = /(\\?["'])((?:(?!\1)(?:\\.|[^\\\n])){0,4096})|(?:\\ |[^\s"'`;&|<>\\])+/y
/** `NAME=`, `"name": `, `name = ` or `--name `. */
const NAME = /(?<![\w-])([\w-]{2,80})(?:\\?["']\]?)?([ \t]{0,40}(?::=|=>|[=:])(?![=:])[ \t]{0,40}| )/g

/** In each, the first group stays and the rest of the match is the secret. */
const PLACES = [
  /(:\/\/[^\s/:@]{0,256}:)(?!\d+[/?#])[^\s/"'`]{1,512}(?=[@…])/g,
  /(https?:\/\/)[\w-]{20,256}(?=@)/g,
  /([?&](?:key|sig|signature|auth|x-amz-signature|x-goog-signature)=)[\w%.~+/=-]{16,}/gi,
  /(\bauthorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token|apikey|bot) )[\w.~+/=:-]{4,}/gi,
  /(\bauthorization\\?["']?[:=] ?\\?["']?|\bbearer )(?=[a-z.~+/=_-]{0,64}\d|[\w.~+/=-]{24})[\w.~+/=-]{8,}/gi,
  /(\bcookie: ?)[\w.-]{1,80}=[^\n"'`]+/gi,
  /(\bcurl\b[^\n|;&]{0,512}? (?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,256}:)[^\s"'`]+/g,
  /(\b(?:mysql\w{0,8}|mariadb)\b[^\n|;&]{0,512}? -p["']?)[^\s"'`]+/g,
  /(\b(?:sshpass -p ?|(?:docker|podman) login\b[^\n|;&]{0,512}? -p |redis-cli\b[^\n|;&]{0,512}? -a )["']?)[^\s"'`]+/g,
  // In a sentence, as in "the staging password is hunter2". A value has a letter, and a digit or a sign.
  /((?:\b(?:password|passphrase|secret|token|api key)(?: (?:for|of) [\w@. -]{1,40}?)? (?:is now|is|was|to) |\b(?:with|using|and)(?: the)? password )["'`]?)(?=[^\s"'`]{0,64}[a-z])(?=[^\s"'`]{0,64}[\d!@#$%^&*])(?![~./]|\w+:\/\/|\d+-[a-z]+\b|[\w/-]{1,80}\.[a-z]{2,4}\b|[a-z]{1,20}!(?!\S))[^\s"'`]{5,256}[^\s"'`.,;:)]/gi,
  /(hooks\.slack\.com\/[a-z]+\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[\w/:-]+/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,4})(?!\s|\\n)(?:[^-[]|-(?!----))+/g,
]

/** Tokens that say who issued them. */
const ISSUED = [
  /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w.-]{20,}/,
  /sk-(?=[a-z_-]{0,64}[A-Z\d])(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{12,}|[A-Za-z\d]{20,}[\w-]*)/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{10,}|whsec_[A-Za-z\d]{20,}/,
  /(?:xox[abeprs]|xapp)-\d[\w-]{9,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/,
  /(?:npm_|hf_|gsk_|xai-|pplx-|r8_|dop_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_|sbp_)[A-Za-z\d]{30,}/,
  /pypi-Ag[\w-]{30,}|dckr_pat_[\w-]{20,}|hvs\.[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]{20,}|AGE-SECRET-KEY-1[A-Z\d]{20,}/,
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}(?:\.[\w-]*)?/,
]
const ISSUED_TOKEN = new RegExp(`(?<![\\w-])(?:${ISSUED.map(({ source }) => source).join("|")})`, "g")

const SECRET_FILE =
  /^(?:\.env(?:[._-].+)?|.+\.env|\.envrc|\.dev\.vars|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|credentials|(?:\.?credentials|\.?secrets?|client_secret.*|service[_-]?account.*)\.(?:json|ya?ml|toml)|.+\.(?:pem|key|p12|pfx|jks|keystore|tfvars|tfstate(?:\.backup)?))$/i
const SAMPLE_FILE =
  /(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults?|schema)(?:\.|$)|\.(?:[cm]?[jt]sx?|py|md)$/i

let environmentSecrets: string[] | undefined

/** The text with `[masked]` for each secret. Call it before text is cut or escaped, which can hide what marks a secret. */
export function mask(text: string): string {
  if (text.length < SHORTEST_WITH_SECRET) return text
  environmentSecrets ??= secretValues(process.env)
  let masked = text
  for (const value of environmentSecrets) masked = masked.replaceAll(value, MASK)
  for (const place of PLACES) {
    masked = masked.replace(place, (all, kept: string) => (NO_VALUE.test(all.slice(kept.length)) ? all : kept + MASK))
  }
  return maskNamedValues(masked).replace(ISSUED_TOKEN, MASK)
}

/** A copy of JSON data with every text masked, and each value under a secret's name, as in `{"api_key": "…"}`. */
export function maskData<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data), (name, value) => {
    if (typeof value !== "string") return value
    return isSecretName(name) && isSecretValue(name, ":", value, true) ? MASK : mask(value)
  })
}

/** Whether a file's name says that it holds secrets, as `.env` and `id_rsa` do and `.env.example` does not. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
  return SECRET_FILE.test(name) && !SAMPLE_FILE.test(name)
}

function maskNamedValues(text: string): string {
  let masked = ""
  let copied = 0
  for (const { 0: lead, 1: name = "", 2: sign = "", index } of text.matchAll(NAME)) {
    if (index < copied || (sign === " " && !name.startsWith("--")) || !isSecretName(name)) continue
    VALUE.lastIndex = index + lead.length
    const [word = "", quote = "", quoted] = VALUE.exec(text) ?? []
    const value = quoted ?? word.replace(/[,.)}]{1,4}$/, "")
    if (!isSecretValue(name, sign, value, quote !== "")) continue
    const start = index + lead.length + quote.length
    masked += text.slice(copied, start) + MASK
    copied = start + value.length
  }
  return masked + text.slice(copied)
}

function isSecretName(name: string): boolean {
  const words = snakeCase(name)
  if (WORD_TOKEN_NAME.test(words) || OPEN_KEY_NAME.test(words) || /^_*no_/.test(words)) return false
  return PASSWORD_NAME.test(words) || KEY_NAME.test(words) || /[A-Z\d]_KEY$/.test(name)
}

function isSecretValue(name: string, sign: string, value: string, isQuoted: boolean): boolean {
  if (NO_VALUE.test(value) || (!isQuoted && CODE.test(value))) return false
  // A count or a measurement, as in `tests_pass=12`.
  if (/^[\d.]{1,5}$/.test(value) && !/passw/i.test(name)) return false
  if (isQuoted || sign === "=") return true
  if (sign === " ") return !value.startsWith("-") && !/^(?:flag|option|argument|and|or|is|to|for|in)$/.test(value)
  // Prose and code also have `token: expired` and `password = input`.
  return !sign.startsWith("= ") && value.length >= 6 && (/\d/.test(value) || /^[A-Z_]+$|api[_-]?key$/.test(name))
}

/** Longest first, as one may hold another. A short or plain word, such as `postgres`, would be masked in any sentence. */
function secretValues(variables: NodeJS.ProcessEnv): string[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => (isSecretName(name) && value.length >= 8 ? [value] : []))
    .filter((value) => !/^[a-z]{1,15}$|^[/~.]|^[A-Z]:\\/.test(value))
    .sort((a, b) => b.length - a.length)
}

function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_").toLowerCase()
}
