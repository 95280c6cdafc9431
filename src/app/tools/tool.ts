import type { Place } from "../../plan/history/place.ts"
import type { CommandOptions, Execution } from "../commands/execution.ts"

export interface FileRequest {
  action: "read" | "edit"
  /** An absolute path, with no symbolic link in it. */
  file: string
  /** For an edit: what is about to be written, as a unified diff. */
  patch?: string
}

export interface Call {
  sessionID: string
  /** The provider's id for the call. Some providers give every call the same one. */
  callID: string
  /** The model's message that holds the call. */
  place: Place
  /** Resolves if the host's rules, or the person whom they ask, let the agent do that. Let its errors through. */
  permit(request: FileRequest): Promise<void>
  /** Resolves once the calls before this one in its message have ended. */
  waitForEarlierCalls?(): Promise<void>
  /**
   * Runs a command through the host's shell tool, after the message's earlier calls. Missing wherever Logbook may not
   * run one for this agent. Let its errors through: they are how a denial, a rejection and an interrupt stop the agent.
   */
  execute?(command: string, options?: CommandOptions): Promise<Execution>
  /**
   * There in place of `execute` while Logbook observes. Gives this session's own runs of exactly that command, oldest
   * first, once the calls that it must wait for have ended. Outside git, only those that no possible write has followed.
   * It throws a `Refusal` that tells the agent why, if another plugin stopped or rewrote its latest try.
   */
  seen?(command: string): Promise<Execution[]>
}

/** The model reads `text`, and `news` below it. */
export interface Answer {
  text: string
  /** What the model must hear even where the host answers in our place, such as a task that was not finished. */
  news?: string
}

export function wholeText({ text, news }: Answer): string {
  return news ? `${text}\n${news}` : text
}

/** A tool as either host offers it. The model sees the strict `schema`; `run` gets the input as it was sent. */
export interface Tool {
  name: string
  description: string
  /** The description where Logbook runs no command, if that makes a difference. */
  whileObserving?: string
  schema: { type: "object"; properties: Record<string, object>; required?: string[] }
  /**
   * Set if the tool needs the results of commands: a message's later calls then wait until it has answered. `required` also keeps the
   * tool from agents whose calls have neither `execute` nor `seen`.
   */
  commands?: "optional" | "required"
  /** The result for the model. A thrown error's message reaches the model as a failed call. */
  run(input: unknown, call: Call): Promise<Answer>
}
