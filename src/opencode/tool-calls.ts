// Follows every tool call of a directory's sessions, on either host. It keeps them in order where a check or an
// experiment depends on that, and tells the app of the agent's own commands.
import { resolve } from "node:path"
import type { App } from "../app/app.ts"
import type { CommandResult, Execution } from "../app/commands/execution.ts"
import { realPath } from "../common/files.ts"
import { isFields } from "../common/loose.ts"
import { projectOf } from "../common/project.ts"
import { kindOf, mayWrite } from "../common/tool-kinds.ts"
import type { Place } from "../plan/history/place.ts"
import { type CallID, CallOrder, type HostCall, type OrderedCall } from "./call-order.ts"
import { type ObservedWork, Observer, type Watch } from "./observer.ts"

export type Surroundings = Pick<App, "directory" | "tools" | "events" | "attempt" | "commandListener">

/** What a tool of ours may do with the other calls of its message. */
export interface ToolCallTurn {
  waitForEarlierCalls(): Promise<void>
  seen(command: string): Promise<Execution[]>
}

interface RunningCall extends HostCall {
  work: ObservedWork
  watch?: Watch
}

export class ToolCalls {
  readonly order = new CallOrder()
  private readonly observer: Observer
  /** Our tools that may need a command's result. A message's later calls wait for them. */
  private readonly holders: Set<string>
  private readonly running = new Set<RunningCall>()
  /** By session and command. */
  private readonly inBackground = new Map<string, Promise<unknown>>()

  constructor(private readonly app: Surroundings) {
    this.observer = new Observer(projectOf(app.directory))
    this.holders = new Set(app.tools.filter(({ commands }) => commands).map(({ name }) => name))
  }

  /** Resolves when the call may start. */
  async starting(call: HostCall, input: unknown, observing: boolean): Promise<void> {
    if (this.holders.size === 0) return
    const own = await this.order.arrive(call, input, observing)
    const command = this.commandOf(call.tool, input)
    const isCheck = await this.isCheck(call.sessionID, command)
    if (own) await this.takeTurn(own, isCheck, observing)
    // Our own tools write only through `execute`.
    if (own?.ended.hasCome || !mayWrite(call.tool) || this.holders.has(call.tool)) return

    const running: RunningCall = { ...call, work: this.observer.begin(call.tool, command) }
    this.running.add(running)
    if (command !== undefined && (observing || isCheck)) running.watch = await this.observer.watch(running.work)
  }

  processStarted(call: CallID): void {
    for (const { watch } of this.runningAs(call)) watch?.processStarted()
  }

  /** A shell call has returned. `input` is what it was given in the end, which another plugin may have changed. */
  async commandReturned(call: HostCall, input: unknown, place: Place, result: CommandResult): Promise<void> {
    const { sessionID, tool } = call
    const command = this.commandOf(tool, input)
    const [running, ...twins] = this.runningAs(call)
    // Of several calls under one id, we cannot tell which has returned.
    for (const twin of twins) twin.watch = undefined
    if (!running?.watch || twins.length > 0 || command === undefined) return

    const execution = await running.watch.end(command, result)
    this.observer.rememberRun(sessionID, execution, running.work)
    await this.finish(running, command)
    const asked = this.askedOf(this.order.find(call)) ?? command
    if (asked !== command) this.observer.rememberObstacle(sessionID, asked, { rewrittenTo: command })
    await this.app.commandListener.commandEnded({ sessionID, place, execution })
  }

  /** A person has moved a shell call to the background. Whoever asks for its runs waits for this one. */
  commandGoesOn(call: HostCall, input: unknown, place: Place, result: () => Promise<CommandResult>): void {
    const { sessionID, tool } = call
    const command = this.commandOf(tool, input)
    const [running, ...twins] = this.runningAs(call)
    if (!running?.watch || twins.length > 0 || command === undefined) return
    const { watch, work } = running
    const key = `${sessionID} ${command}`
    const ending = this.app.attempt("follow a command in the background", async () => {
      const execution = await watch.end(command, await result())
      this.observer.rememberRun(sessionID, execution, work)
      await this.app.commandListener.commandEnded({ sessionID, place, execution })
    })
    this.inBackground.set(
      key,
      ending.finally(() => this.inBackground.delete(key)),
    )
  }

  /** The host is done with the call. `error` says why it refused or failed it, unless the turn was interrupted. */
  async ended(call: CallID & { tool?: string }, error?: string): Promise<void> {
    const own = this.order.find(call)
    const asked = own?.ended.hasCome ? undefined : this.askedOf(own)
    if (error !== undefined && asked !== undefined)
      this.observer.rememberObstacle(call.sessionID, asked, { stoppedBy: error })
    await Promise.all(
      this.runningAs(call)
        .slice(0, call.tool ? 1 : undefined)
        .map((running) => this.finish(running)),
    )
    this.order.end(call)
  }

  /** No call outlasts its turn, though the host does not tell of each one's end. */
  async turnEnded(sessionID: string): Promise<void> {
    this.order.forgetEnded(sessionID)
    for (const running of [...this.running]) if (running.sessionID === sessionID) await this.finish(running)
  }

  /** Follows a command that a tool of ours runs. */
  async execute(
    call: HostCall,
    command: string,
    run: (onStart: () => void) => Promise<CommandResult>,
    codeBefore?: string,
  ): Promise<Execution> {
    const running: RunningCall = { ...call, work: this.observer.begin(call.tool, command) }
    this.running.add(running)
    try {
      const watch = await this.observer.watch(running.work, codeBefore)
      return await watch.end(command, await run(watch.processStarted))
    } finally {
      await this.finish(running)
    }
  }

  /** For a tool of ours that starts on a call. */
  turnOf(call: HostCall, interrupted?: AbortSignal): ToolCallTurn {
    const own = this.order.find(call)
    const isCheck = (command: string) => this.isCheck(call.sessionID, command)
    if (own) own.isClaimed = true
    const waitForEarlierCalls = async () => {
      this.order.closed.throwIfAborted()
      await own?.message.waitFor(
        own.earlier.map(({ ended }) => ended),
        interrupted,
      )
    }
    return {
      waitForEarlierCalls,
      seen: async (command) => {
        await waitForEarlierCalls()
        if (own) await this.runAhead(own, command, isCheck, interrupted)
        const ending = this.inBackground.get(`${call.sessionID} ${command}`)
        if (ending) await own?.message.waitFor([{ comes: ending }], interrupted)
        return this.observer.runsOf(call.sessionID, command, isCheck)
      },
    }
  }

  /**
   * Every call waits for our tools before it. A check, or a command that repeats one of its message, waits for all calls
   * before it. Any other command may yet be named as a check or an experiment, so while observing it waits for the edits.
   */
  private async takeTurn(own: OrderedCall, isCheck: boolean, observing: boolean): Promise<void> {
    const command = observing ? this.askedOf(own) : undefined
    const waitsForAll = isCheck || (command !== undefined && own.earlier.some((call) => this.askedOf(call) === command))
    const awaited = own.earlier.filter(
      ({ tool }) => waitsForAll || this.holders.has(tool) || (command !== undefined && kindOf(tool) === "edit"),
    )
    if (awaited.length === 0) return
    // Once the message is given up, only the calls that our own tools are at work on are sure to end.
    const ready = own.message
      .waitFor(awaited.map(({ ended }) => ended))
      .catch(() => Promise.all(awaited.filter(({ isClaimed }) => isClaimed).map(({ ended }) => ended.comes)))
    await Promise.race([ready, own.released.comes])
  }

  /** In "done, then its check", the check goes first. So do other checks before it, but nothing else. */
  private async runAhead(
    own: OrderedCall,
    command: string,
    isCheck: (command: string) => Promise<boolean>,
    interrupted?: AbortSignal,
  ): Promise<void> {
    if (own.earlier.some((call) => this.askedOf(call) === command)) return
    const checks: OrderedCall[] = []
    for (let call = own.next; call && kindOf(call.tool) === "run"; call = call.next) {
      await own.message.waitFor([call.written], interrupted)
      const asked = this.askedOf(call)
      if (asked === undefined || (asked !== command && !(await isCheck(asked)))) break
      checks.push(call)
    }
    const last = checks.findLastIndex((call) => this.askedOf(call) === command)
    for (const call of checks.slice(0, last + 1)) {
      call.released.mark()
      await own.message.waitFor([call.ended], interrupted)
    }
  }

  private async finish(running: RunningCall, command = running.work.command): Promise<void> {
    if (!this.running.delete(running)) return
    const { sessionID, work } = running
    this.observer.finish(work, command)
    if (!(await this.isCheck(sessionID, command))) this.app.events.emit("files.touched", { sessionID })
  }

  private runningAs({ messageID, id, tool }: CallID & { tool?: string }): RunningCall[] {
    return [...this.running].filter(
      (each) => each.id === id && each.messageID === messageID && each.tool === (tool ?? each.tool),
    )
  }

  private async isCheck(sessionID: string, command: string | undefined): Promise<boolean> {
    if (command === undefined) return false
    return (
      (await this.app.attempt("read the plan's checks", () => this.app.commandListener.isCheck(sessionID, command))) ??
      false
    )
  }

  /** The command as the model wrote it. */
  private askedOf(call: OrderedCall | undefined): string | undefined {
    return call && this.commandOf(call.tool, call.input)
  }

  /** Only of a shell call in the foreground and in the session's directory. */
  private commandOf(tool: string, input: unknown): string | undefined {
    if (kindOf(tool) !== "run" || !isFields(input)) return undefined
    const { command, workdir, background } = input
    const { directory } = this.app
    const isHere = !workdir || realPath(resolve(directory, String(workdir))) === realPath(directory)
    return typeof command === "string" && isHere && !background ? command.trim() : undefined
  }
}
