// Tells a command that only joins branches. Git's reflog does not show all of those: not a squash, nor a merge given up.
import { nodesIn, parseShell, wordsOf } from "../common/shell.ts"

const JOINS = /^(merge|pull|rebase|cherry-pick)$/
const WRITES_NO_FILE = /^(add|branch|commit|diff|fetch|log|push|show|status|switch)$/
const ONLY_PRINTS = /^(cd|echo|grep|head|ls|tail|true)$/
const TAKES_A_VALUE = /^-[cC]$/

export function onlyMerges(command: string): boolean {
  const script = /\b(merge|pull|rebase|cherry-pick)\b/.test(command) ? parseShell(command) : undefined
  if (!script || />(?!&\d|\s*\/dev\/null)/.test(command)) return false
  const programs = nodesIn(script).flatMap((node) => (node.type === "Command" ? [wordsOf(node)] : []))
  const actions = programs.flatMap(([name = "", ...args]) => (ONLY_PRINTS.test(name) ? [] : gitAction(name, args)))
  return (
    actions.some((action) => JOINS.test(action)) &&
    actions.every((action) => JOINS.test(action) || WRITES_NO_FILE.test(action))
  )
}

/** Empty for another program. */
function gitAction(program: string, args: readonly string[]): string {
  const isAction = (word: string, at: number) => !word.startsWith("-") && !TAKES_A_VALUE.test(args[at - 1] ?? "")
  return (program === "git" && args.find(isAction)) || ""
}
