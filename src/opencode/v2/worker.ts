// The plugin's part in `logbook run`: it runs the gate's checks through a worker's session, and holds the run's budget.
import { randomUUID } from "node:crypto"
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import { type CheckRequest, type GateJudgement, RunRpc } from "../../app/run/rpc.ts"
import type { Call } from "../../app/tools/tool.ts"
import { codeID } from "../../common/code/id.ts"
import { isFields } from "../../common/loose.ts"
import { projectOf } from "../../common/project.ts"
import { VERSION } from "../../common/version.ts"
import { jobOf } from "../../plan/history/job.ts"
import { hasPassed } from "../../proof/runs/run.ts"
import { readMarker } from "../../runner/git/marker.ts"
import type { LogbookPlugin } from "../plugin.ts"
import type { ToolCalls } from "../tool-calls.ts"
import type { Guards } from "./guards.ts"
import { refusing } from "./serve.ts"
import { runInShell } from "./shell.ts"
import { callID } from "./signals.ts"

interface Surroundings {
  ctx: Plugin.Context
  plugin: LogbookPlugin
  calls: ToolCalls
  guards: Guards
}

export async function serveRuns(surroundings: Surroundings): Promise<void> {
  const { ctx, plugin } = surroundings
  const { directory, options, plans } = plugin.app
  await ctx.rpc.register(RunRpc, {
    about: async () => ({ version: VERSION, hasPlanTool: options.tasks }),
    passes: refusing(async ({ commands }) => {
      const { checker } = await plugin.app.proving()
      return asJSON((await checker.runsOnPresentCode(commands)).filter(hasPassed))
    }),
    check: (input, context) =>
      refusing(async () => asJSON(await check(surroundings, input, context.signal)))(input, context),
  })

  const marker = readMarker(projectOf(directory))
  if (!marker) return
  // A session's own environment would not reach its subagents, nor outlive the service.
  await ctx.shell.hook("create.before", ({ env }) => {
    env.LOGBOOK_WORKER = String(marker.worker)
  })
  // The first look at a worktree's files is the slow one. It is taken while the model thinks.
  plugin.app.events.on("session.prompted", () => void codeID(projectOf(directory)))
  const budget = new (await import("../../app/run/spending.ts")).RunBudget(directory)
  plugin.caps.add(async (sessionID) => {
    const job = jobOf((await plans.read(sessionID)).changes)
    return job && budget.capOf(sessionID, job)
  })
}

/** The host refuses a reply with a field that is undefined. */
function asJSON<Reply>(reply: Reply): Reply {
  return JSON.parse(JSON.stringify(reply))
}

async function check(
  surroundings: Surroundings,
  { sessionID, command, before }: CheckRequest,
  signal: AbortSignal,
): Promise<GateJudgement> {
  const { plugin, calls, guards } = surroundings
  const { checker } = await plugin.app.proving()
  const plan = await plugin.app.plans.read(sessionID)
  if (!jobOf(plan.changes)) throw new Error(`${sessionID} is no worker of a run.`)

  const hostCall = { sessionID, messageID: "msg_gate", id: randomUUID(), tool: "tasks" }
  const caller = { sessionID, place: { message: hostCall.messageID } }
  if (await guards.lookAgain())
    return checker.judge({ ...caller, seen: calls.turnOf(hostCall).seen }, plan, command, [])
  let after: string | undefined
  const execute: Call["execute"] = async () => {
    const run = (onStart: () => void) => runOutsideTurn(surroundings, hostCall, command, signal, onStart)
    const execution = await calls.execute(hostCall, command, run, before)
    after = execution.after
    return execution
  }
  try {
    return { ...(await checker.judge({ ...caller, execute }, plan, command, [])), after }
  } catch (error) {
    const tags = isFields(error) ? [error._tag, isFields(error.error) && error.error._tag] : []
    if (tags.includes("Permission.BlockedError")) return { kind: "denied" }
    if (tags.some((tag) => String(tag).startsWith("Permission."))) return { kind: "rejected" }
    throw error
  }
}

/** The host takes the session for idle meanwhile. We tell of a turn, so that the board shows the command and its request. */
async function runOutsideTurn(
  { ctx, plugin }: Surroundings,
  { sessionID, messageID, id }: { sessionID: string; messageID: string; id: string },
  command: string,
  signal: AbortSignal,
  onStart: () => void,
): ReturnType<typeof runInShell> {
  const { agent } = await ctx.session.get({ sessionID })
  const context = { sessionID, agent, messageID, id, signal, progress: async () => {} } as unknown as ToolContext
  await plugin.take({ type: "started", sessionID })
  await plugin.take({ type: "tool", sessionID, callID: callID(messageID, id), name: "shell", input: { command } })
  try {
    return await runInShell(ctx, { input: {}, context }, command, { onStart })
  } finally {
    await plugin.take({ type: "ended", sessionID, outcome: "idle" })
  }
}
