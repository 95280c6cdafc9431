// A project's research, as the plugin uses it: log, recall, remind and show.
import { spawnSync } from "node:child_process"
import { Refusal } from "../common/errors.ts"
import { some } from "../common/words.ts"
import type { Task } from "../plan/model/task.ts"
import { checkSize, readCall } from "../research/input/read-call.ts"
import { stamped } from "../research/journal/files.ts"
import { JournalReader } from "../research/journal/reader.ts"
import { Recorder, type Status } from "../research/journal/recorder.ts"
import { hasFindings, type Notebook } from "../research/notebook/notebook.ts"
import { completed, prepareAnswer } from "../research/present/answer.ts"
import { digest, pointer } from "../research/present/digest.ts"
import { recall } from "../research/present/recall.ts"
import { type NotebookPage, notebookPage, type ResearchView, researchView } from "../research/present/view.ts"
import type { Events } from "./events.ts"

export class Research {
  private readonly reader: JournalReader
  private readonly recorder: Recorder
  /** The metrics whose direction has been asked for. */
  private readonly asked = new Set<string>()

  /** With `always`, every session gets a journal; without, only one that logs. */
  constructor(
    private readonly directory: string,
    always: boolean,
    private readonly events: Events,
  ) {
    this.reader = new JournalReader(directory)
    this.recorder = new Recorder(directory, always)
  }

  /** Appends the event, and answers with what the notebook knows about it. */
  log(sessionID: string, input: unknown): string {
    try {
      const { event: given, extra, repairs } = readCall(input)
      const fold = this.reader.read()
      const event = completed(fold, sessionID, given, repairs)
      if (event.type === "experiment_end") event.commit = headCommit(this.directory) ?? event.commit
      const line = { ...stamped(sessionID, "agent", event), ...extra }
      checkSize(line)
      const answer = prepareAnswer(fold, sessionID, event)
      this.recorder.write(line)
      this.events.emit("research.logged", { sessionID })
      const repaired = repairs.length ? [`Repaired: ${some(repairs, 6, "; ")}.`] : []
      return [...answer(this.reader.read(), this.asked), ...repaired].join(" ")
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`${error.message} Nothing was logged.`) : error
    }
  }

  recall(sessionID: string, input: unknown): string {
    return recall(this.reader.read().notebook, sessionID, input)
  }

  /** The first call is the session's start. Repeats are ignored. */
  status(sessionID: string, status: Status, tool?: string): void {
    this.recorder.status(sessionID, status, tool)
  }

  progress(sessionID: string, tasks: readonly Task[]): void {
    this.recorder.progress(sessionID, tasks)
  }

  end(sessionID: string): void {
    this.recorder.end(sessionID, () => this.reader.read().open.has(sessionID))
  }

  close(): void {
    this.recorder.close()
  }

  digest(sessionID: string, canRecall: boolean): string | undefined {
    const notebook = this.findings()
    return notebook && digest(notebook, sessionID, canRecall)
  }

  /** For a session that has logged nothing yet, in a project where others have. */
  pointer(sessionID: string, canRecall: boolean): string | undefined {
    const notebook = this.findings()
    return notebook && !notebook.sessions.has(sessionID) ? pointer(notebook, canRecall) : undefined
  }

  view(sessionID: string): ResearchView | undefined {
    const notebook = this.findings()
    return notebook?.sessions.has(sessionID) ? researchView(notebook, sessionID) : undefined
  }

  page(): NotebookPage | undefined {
    const notebook = this.findings()
    return notebook && notebookPage(notebook)
  }

  private findings(): Notebook | undefined {
    const { notebook } = this.reader.read()
    return hasFindings(notebook) ? notebook : undefined
  }
}

function headCommit(directory: string): string | undefined {
  const git = spawnSync("git", ["rev-parse", "--short", "HEAD"], { cwd: directory, encoding: "utf8", timeout: 2000 })
  return git.status === 0 ? git.stdout.trim() : undefined
}
