// Follows a script as a shell would, without running anything: the caller says which commands pass.
import type { AndOr, Command, CompoundList, If, Pipeline, Statement, SyntaxNode } from "unbash"
import { nodesIn, parseShell, wordsOf } from "../../common/shell.ts"
import { inlineScript, programName, READS_STATUS, type Role, roleOf, unwrapped } from "./programs.ts"

/** The sign behind a command that may take its exit status away. */
export type Joint = "|" | "||" | ";" | "&" | "if" | "loop"

/** A command that the script came to. */
export interface ReachedCommand {
  /** The same in each rehearsal. */
  key: string
  text: string
  role: Role
  passed: boolean
  joint: Joint
  /** The whole pipeline that it is part of. */
  pipeline?: Pipeline
  /** Its position in each pipeline around it. */
  stages: ReadonlyMap<Pipeline, number>
  /** The text that the positions of `node` and `pipeline` refer to. */
  source: string
  node: SyntaxNode
  /** It changes nothing, as `echo` does not. */
  isIdle: boolean
  /** A later command reads its exit status. */
  isRead?: boolean
  /** An earlier command's exit status was put aside before it ran. */
  isAfterRead: boolean
}

interface Shell {
  passed: boolean
  errexit: boolean
  pipefail: boolean
  leaving?: "exit" | "return" | "break" | "continue"
}

interface Place extends Pick<ReachedCommand, "source" | "joint" | "pipeline" | "stages"> {
  /** Tells apart the rounds of a loop and the calls of a function. */
  path: string
  /** `set -e` does not hold here. */
  isCondition?: boolean
  isPiped?: boolean
}

/** Shared by all rehearsals of one check, and counted down for each node. */
export interface NodeLimit {
  nodes: number
}

const ROUNDS = ["a", "b"]
const LONGEST_PATH = 200

export class Rehearsal {
  readonly steps: ReachedCommand[] = []
  readonly passed: boolean
  private shell: Shell = { passed: true, errexit: false, pipefail: false }
  private readonly functions = new Map<string, { body: SyntaxNode; source: string }>()
  /** The steps that `$?` would tell of. */
  private latest: ReachedCommand[] = []
  private hasRead = false

  /** A command passes unless its key is in `failing`. Throws a RangeError if the script is too much to follow. */
  constructor(
    script: SyntaxNode,
    source: string,
    readonly failing: ReadonlySet<string>,
    private readonly limit: NodeLimit,
  ) {
    this.passed = this.run(script, { source, path: "", joint: ";", stages: new Map() })
  }

  private run(node: SyntaxNode, place: Place): boolean {
    if (this.limit.nodes-- < 0 || place.path.length > LONGEST_PATH) throw new RangeError("Too much to follow")
    if (this.shell.leaving) return this.shell.passed
    const passed = this.follow(node, place)
    if (!this.shell.leaving) this.shell.passed = passed
    const stops = ["Command", "Subshell", "TestCommand", "ArithmeticCommand"].includes(node.type)
    if (stops) this.stopOnError(place)
    return this.shell.passed
  }

  private follow(node: SyntaxNode, place: Place): boolean {
    switch (node.type) {
      case "Script":
      case "CompoundList":
        return node.commands.reduce((_, statement) => this.run(statement, place), true)
      case "Statement":
        return this.statement(node, place)
      case "AndOr":
        return this.andOr(node, place)
      case "Pipeline":
        return this.pipeline(node, place)
      case "Command":
        return this.command(node, place)
      case "Redirected":
        return this.run(node.command, place)
      case "BraceGroup":
        return this.run(node.body, place)
      case "Subshell":
        return this.inSubshell(() => this.run(node.body, place))
      case "If":
        return this.branch(node, place)
      case "For":
      case "ArithmeticFor": {
        const words = node.type === "For" ? node.wordlist : undefined
        const isOnce = words?.length === 1 && !/[$*?{`[]/.test(words[0]?.text ?? "")
        return this.loop(node.body, place, isOnce ? ROUNDS.slice(1) : ROUNDS)
      }
      case "Function":
        this.functions.set(node.name.value, { body: node.body, source: place.source })
        return true
      case "TestCommand":
      case "ArithmeticCommand":
        return this.step(node, place, "assertion")
      default:
        // How `while` and `case` end hangs on values that we don't know. They may well be the test.
        return this.step(node, place, "chore")
    }
  }

  private statement({ command, background }: Statement, place: Place): boolean {
    if (!background) return this.run(command, place)
    this.inSubshell(() => this.run(command, { ...place, joint: "&" }))
    return true
  }

  private andOr({ commands, operators }: AndOr, place: Place): boolean {
    for (const [index, command] of commands.entries()) {
      if (index > 0 && this.shell.passed !== (operators[index - 1] === "&&")) continue
      const joint = operators.includes("||", index) ? "||" : place.joint
      this.run(command, { ...place, joint, isCondition: place.isCondition || index < operators.length })
    }
    return this.shell.passed
  }

  private pipeline(pipeline: Pipeline, place: Place): boolean {
    const { commands, prefixes } = pipeline
    const isNegated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1
    const { pipefail } = this.shell
    const first = this.steps.length
    const results = commands.map((command, index) => {
      const joint = index < commands.length - 1 && !pipefail ? "|" : place.joint
      const isCondition = place.isCondition || isNegated
      const stages = new Map(place.stages).set(pipeline, index)
      const run = () => this.run(command, { ...place, joint, pipeline, stages, isCondition, isPiped: index > 0 })
      return commands.length > 1 ? this.inSubshell(run) : run()
    })
    this.latest = this.steps.slice(first)
    if (this.shell.leaving) return this.shell.passed
    this.shell.passed = isNegated !== (pipefail ? results : results.slice(-1)).every(Boolean)
    if (!isNegated) this.stopOnError(place)
    return this.shell.passed
  }

  private branch(node: If, place: Place): boolean {
    for (const { clause, then } of [node, ...node.elif]) {
      if (this.run(clause, { ...place, joint: "if", isCondition: true })) return this.run(then, place)
    }
    return node.else ? this.run(node.else, place) : true
  }

  private loop(body: CompoundList, place: Place, rounds: readonly string[]): boolean {
    for (const round of rounds) {
      const joint = round === rounds.at(-1) ? place.joint : "loop"
      this.run(body, { ...place, joint, path: place.path + round })
      const { leaving } = this.shell
      if (leaving === "break" || leaving === "continue") this.shell.leaving = undefined
      if (leaving === "break") break
    }
    return this.shell.passed
  }

  private command(node: Command, place: Place): boolean {
    const words = unwrapped(wordsOf(node))
    const [program = "", argument] = words
    const inner = { ...place, path: `${place.path}/${node.pos}` }
    const called = this.functions.get(program)
    if (called) {
      this.run(called.body, { ...inner, source: called.source })
      if (this.shell.leaving === "return") this.shell.leaving = undefined
      return this.shell.passed
    }
    if (program === "exit" || program === "return" || program === "break" || program === "continue") {
      const isLoop = program === "break" || program === "continue"
      if (isLoop) this.step(node, place, "idle", false)
      this.shell.passed = isLoop || this.exitsWell(argument, node, place)
      this.shell.leaving = program
      return this.shell.passed
    }
    const source = inlineScript(words)
    const script = source === undefined ? undefined : parseShell(source)
    if (source !== undefined && script && !script.errors?.length && !/^["']?\$[^ ]*$/.test(source)) {
      return this.inSubshell(() => {
        this.shell = { passed: true, errexit: false, pipefail: false }
        this.setOptions(words.slice(1, words.indexOf(source)))
        return this.run(script, { ...inner, source, isCondition: false, pipeline: undefined })
      })
    }
    if (/^(?:set|setopt|shopt)$/.test(program)) this.setOptions(words.slice(1))
    if (program === "trap" && words.includes("ERR")) this.shell.errexit = true
    return this.simpleCommand(node, words, place)
  }

  private simpleCommand(node: Command, words: readonly string[], place: Place): boolean {
    const program = programName(words[0])
    const text = place.source.slice(node.pos, node.end)
    const captures = () => nodesIn(node).some(({ type }) => type === "CommandExpansion")
    const known = node.name ? roleOf(words, Boolean(place.isPiped)) : captures() ? "chore" : "idle"
    // `${NAME:?}` fails if the variable is not set.
    const role = known === "idle" && /\$\{\w+:?\?/.test(text) ? "assertion" : known
    const keepsValue = !node.name || /^(?:export|local|declare)$/.test(program)
    if (program === "wait" && role !== "idle") this.read(this.steps.filter(({ joint }) => joint === "&"))
    const passed = this.step(node, place, role, role === "idle" && !keepsValue)
    return passed && program !== "false"
  }

  private exitsWell(code: string | undefined, node: Command, place: Place): boolean {
    if (code === undefined || code === "$?") return this.shell.passed
    return /^\d+$/.test(code) ? Number(code) % 256 === 0 : this.step(node, place, "chore")
  }

  private step(
    node: SyntaxNode,
    { source, path, joint, pipeline, stages }: Place,
    role: Role,
    isIdle = false,
  ): boolean {
    const key = `${path}:${node.pos}`
    const text = source.slice(node.pos, node.end)
    if (!isIdle && READS_STATUS.test(text)) {
      this.read(/pipestatus/i.test(text) ? this.latest : this.latest.filter((step) => step.joint !== "|"))
    }
    const passed = !this.failing.has(key)
    const step = { key, text, role, passed, joint, pipeline, stages, source, node, isIdle, isAfterRead: this.hasRead }
    this.steps.push(step)
    this.latest = [step]
    return passed
  }

  private read(steps: readonly ReachedCommand[]): void {
    for (const step of steps) step.isRead = true
    this.hasRead = true
  }

  private setOptions(words: readonly string[]): void {
    for (const [index, word] of words.entries()) {
      const isOn = !words[index - 1]?.startsWith("+")
      if (/^[-+][a-zA-Z]*e/.test(word)) this.shell.errexit = word.startsWith("-")
      if (/^err_?exit$/i.test(word)) this.shell.errexit = isOn
      if (/^pipe_?fail$/i.test(word)) this.shell.pipefail = isOn
    }
  }

  private stopOnError({ isCondition }: Place): void {
    if (this.shell.errexit && !this.shell.passed && !isCondition) this.shell.leaving ??= "exit"
  }

  private inSubshell(run: () => boolean): boolean {
    const outer = this.shell
    this.shell = { ...outer }
    const passed = run()
    this.shell = outer
    return passed
  }
}
