// `answer`, `send` and `stop`.
import { type Command, Option } from "commander"
import { answer, type PermissionDecision, send, stop } from "../../app/steer.ts"
import { isRunning, type State } from "../../sessions/session.ts"
import { examples, SESSION } from "../options.ts"
import { print, printJSON } from "../output.ts"
import { answeredLines } from "../render/request.ts"
import { resolveSessionID } from "../session-arg.ts"

const DECISIONS: PermissionDecision[] = ["allow", "always", "deny"]
const NEEDS_SERVICE =
  "\nIt needs OpenCode 2's background service, and never starts it. Without it, the exit code is 69."
const DASH_ADVICE = "Put -- before a text that starts with a dash. Add --help to see what it takes."
const SENT: Partial<Record<State, string>> = {
  working: "Sent. The agent reads it after its current step.",
  waiting: "Sent, but the agent reads it only once its open request is answered. `logbook show` prints that.",
}

type AnswerFlags = Partial<Record<PermissionDecision | "json", boolean>> & { request?: string }

export function addAnswer(program: Command): void {
  const decision = (name: PermissionDecision, description: string) =>
    new Option(`--${name}`, description).conflicts(DECISIONS.filter((other) => other !== name))
  program
    .command("answer")
    .description("answer a session's question, or allow or deny what it asks to do")
    .argument("<session>", SESSION)
    .argument("[text...]", "an option's number or label, or your own words; with --deny, the reason")
    .addOption(decision("allow", "allow it this once"))
    .addOption(decision("always", "allow it, and the like of it from now on"))
    .addOption(decision("deny", "deny it, or dismiss the question"))
    .option("--request <id>", "answer this request and no other; `logbook show` gives its id")
    .option("--json", "print the request and the answer as JSON")
    .showHelpAfterError(DASH_ADVICE)
    .addHelpText("after", NEEDS_SERVICE)
    .addHelpText(
      "after",
      examples("logbook answer . 2", "logbook answer billing --allow", 'logbook answer . --deny "Keep dist"'),
    )
    .action(async (session: string, texts: string[], flags: AnswerFlags) => {
      const reply = { requestID: flags.request, decision: DECISIONS.find((name) => flags[name]), texts }
      const answered = await answer(await resolveSessionID(session), reply)
      if (flags.json) printJSON(answered)
      else print(answeredLines(answered))
    })
}

export function addSend(program: Command): void {
  program
    .command("send")
    .description("send a session a prompt")
    .argument("<session>", SESSION)
    .argument("<text...>", "the prompt")
    .option("--json", "print JSON")
    .showHelpAfterError(DASH_ADVICE)
    .addHelpText("after", NEEDS_SERVICE)
    .addHelpText("after", examples('logbook send . "The key is in .env now" && logbook wait .'))
    .action(async (session: string, words: string[], { json }: { json?: boolean }) => {
      const id = await resolveSessionID(session)
      const state = await send(id, words.join(" "))
      if (json) printJSON({ id, running: isRunning(state) })
      else print(SENT[state] ?? "Sent.")
    })
}

export function addStop(program: Command): void {
  program
    .command("stop")
    .description("interrupt a session and its subagents, or a run and its agents")
    .argument("<session>", `${SESSION}; or the file that \`logbook run\` works through`)
    .option("--json", "print JSON")
    .addHelpText("after", NEEDS_SERVICE)
    .action(async (session: string, { json }: { json?: boolean }) => {
      const { file, sessionID: id } = await (await import("../plan-arg.ts")).resolvePlanName(session)
      const running =
        file === undefined ? isRunning(await stop(id)) : await (await import("../../app/run/stop.ts")).stopRun(file)
      if (json) printJSON({ id, file, running })
      else print(running ? "Stopped." : "It was not running.")
    })
}
