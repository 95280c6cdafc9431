// What is known of programs by their names.

/** `$?`, and its kin in Bash, zsh and PowerShell. */
export const READS_STATUS = /\$\{?(?:\?|pipestatus|lastexitcode)/i
export const SHELL = /^(?:ba|da|z|k|a)?sh$/

export type Role =
  /** Passes whatever the code is like: `echo`, or `tail` behind a pipe. */
  | "idle"
  /** Prepares, shows or tidies. It can fail, but nobody means it as the test when there is another: `cd`, `rm`. */
  | "chore"
  /** Looks at what other commands have left: `test`, `grep`. */
  | "assertion"
  /** Is named as a test: `npm test`, `tsc`. */
  | "suite"
  | "other"

const names = (list: string) => new Set(list.split(/\s+/))
const IDLE = names(`true : echo printf sleep pwd date whoami id hostname uname clear env printenv yes seq
  export unset set setopt shopt trap alias umask ulimit local declare typeset readonly disown`)
const FILTERS = names("cat tail head tee wc sort uniq cut tr sed awk less more column nl tac rev fold fmt paste ts")
const CHORES = names(`cd pushd popd source . eval mkdir mktemp rm rmdir cp mv ln touch chmod kill pkill killall
  ls read nvm conda`)
const CHORE_CALL = /^(?:npm ci|\S+ (?:install|clean)|git (?:stash|add|status|log|fetch))(?: |$)|^\S+ (?:-v|--version)$/
const ASSERTIONS = names("test [ grep egrep fgrep rg diff cmp jq curl wget stat which type command false")
const SUITE =
  /^(?:--test|--check|(?:tests?|lint|check|typecheck|verify|pytest|unittest|jest|vitest|mocha|tsc|eslint|mypy|clippy|vet|rspec|phpunit|ctest|tox)(?::.*|\.\w+)?)$/
const WRAPPERS = names("env time timeout nice nohup sudo exec command builtin stdbuf cross-env npx bunx")

export function programName(word = ""): string {
  return word.slice(word.lastIndexOf("/") + 1)
}

/** Without what only starts another program, such as `timeout 60` or `env CI=1`. */
export function unwrapped(words: readonly string[]): readonly string[] {
  if (!WRAPPERS.has(programName(words[0])) || /^-[vV]$/.test(words[1] ?? "")) return words
  const start = words.findIndex((word) => !WRAPPERS.has(programName(word)) && !/^(?:-|\d|\w+=)/.test(word))
  return start < 0 ? words : words.slice(start)
}

/** The script of `bash -c '…'`. */
export function inlineScript([program, ...args]: readonly string[]): string | undefined {
  const flag = SHELL.test(programName(program)) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1
  return flag < 0 ? undefined : args[flag + 1]
}

export function roleOf(words: readonly string[], isPiped: boolean): Role {
  const program = programName(words[0])
  const args = words.slice(1)
  if (IDLE.has(program) || isTruism(program, args)) return "idle"
  if (FILTERS.has(program)) return filterTests(program, args) ? "assertion" : isPiped ? "idle" : "chore"
  if (CHORES.has(program)) return "chore"
  if (ASSERTIONS.has(program)) return "assertion"
  const named = [program, ...args.slice(0, 3).map(programName)]
  if (CHORE_CALL.test(words.join(" "))) return "chore"
  return named.some((word) => SUITE.test(word)) ? "suite" : "other"
}

function filterTests(program: string, args: readonly string[]): boolean {
  const text = args.join(" ")
  if (program === "awk") return /\bexit\b|(?:^| )-f/.test(text)
  if (program === "sed") return /[qQ] ?[1-9]/.test(text)
  return program === "sort" && /(?:^| )(?:-[a-z]*c|--check)/i.test(text)
}

/** Such as `[ 1 ]` and `test a = a`, or a program that is not told what to look at. */
function isTruism(program: string, args: readonly string[]): boolean {
  if (program === "ls") return args.every((word) => word === "." || word.startsWith("-"))
  if (program === "wait" || program === "cd") return args.every((word) => word === ".")
  if (program !== "test" && program !== "[") return false
  return /^(?:\w+|(\w+) (?:==?|-eq) \1)$/.test((program === "[" ? args.slice(0, -1) : args).join(" "))
}
