// A project's research, as the plugin uses it. Most projects have none, so only the recorder is loaded at the start.

import { randomUUID } from "node:crypto"
import { messageOf, Refusal } from "../../common/errors.ts"
import { onFirstUse } from "../../common/first-use.ts"
import type { Fields } from "../../common/loose.ts"
import { type Project, projectOf } from "../../common/project.ts"
import { stamped } from "../../research/journal/append.ts"
import { type AgentEvent, checkSize } from "../../research/journal/event.ts"
import { journalFolder, mayHaveJournals, notebookDirectory } from "../../research/journal/paths.ts"
import { Recorder } from "../../research/journal/recorder.ts"
import { distrustJournals, keepJournals } from "../../research/journal/spares.ts"
import type { NotebookBuilder } from "../../research/notebook/builder.ts"
import { LARGEST_TEXT, LiveNotebook } from "../../research/notebook/live.ts"
import type { Notebook } from "../../research/notebook/notebook.ts"
import type { NotebookPage, ResearchView } from "../../research/present/view.ts"
import { hasLostHost } from "../../sessions/presence/presence.ts"
import type { Events } from "../events.ts"

export class Research {
  readonly project: Project
  /** Takes the automatic events. */
  readonly recorder: Recorder
  readonly outputs = onFirstUse(async () => new (await import("./outputs.ts")).Outputs(this.project))
  private readonly live: LiveNotebook
  private readonly findings = onFirstUse(async () => new (await import("./findings.ts")).Findings(this, this.events))
  /** While the journals are too large to read, this stands in for the notebook. It has only what was logged since. */
  private standIn: NotebookBuilder | undefined

  /** With `always`, every session gets a journal; without, only one that logs. */
  constructor(
    directory: string,
    always: boolean,
    private readonly events: Events,
  ) {
    this.project = projectOf(directory)
    this.recorder = new Recorder(this.project, always)
    this.live = LiveNotebook.of(this.project)
  }

  /** Where the journals are written. */
  get folder(): string {
    return journalFolder(notebookDirectory(this.project))
  }

  async log(sessionID: string, input: unknown): Promise<string> {
    return (await this.findings()).log(sessionID, input)
  }

  async recall(sessionID: string, input: unknown): Promise<string> {
    return (await this.findings()).recall(sessionID, input)
  }

  async digest(sessionID: string, canRecall: boolean): Promise<string | undefined> {
    return (await this.findings()).digest(sessionID, canRecall)
  }

  async pointer(sessionID: string, canRecall: boolean): Promise<string | undefined> {
    return mayHaveJournals(this.project) ? (await this.findings()).pointer(sessionID, canRecall) : undefined
  }

  async view(sessionID: string): Promise<ResearchView | undefined> {
    return mayHaveJournals(this.project) ? (await this.findings()).view(sessionID) : undefined
  }

  async page(sessionID?: string): Promise<NotebookPage | undefined> {
    return (await this.findings()).page(sessionID)
  }

  /** Refuses if the notebook is too large to read. */
  withNotebook<Result>(work: (notebook: Notebook) => Result | Promise<Result>): Promise<Result> {
    return this.inTurn((builder) => {
      if (builder === this.standIn) throw new Refusal(this.tooLarge())
      return work(builder.notebook)
    })
  }

  /** The session was deleted. Its journal may have been left open by an earlier process. */
  async end(sessionID: string): Promise<void> {
    const { recorder } = this
    if (recorder.hasStarted(sessionID) || !recorder.hasJournal(sessionID)) return recorder.end(sessionID, true)
    await this.inTurn(({ open }) => recorder.end(sessionID, open.has(sessionID)))
  }

  /** OpenCode has set the project's files back. Findings stay. */
  afterUndo(): Promise<void> {
    distrustJournals(this.project)
    return this.live.inTurn(async () => void (await keepJournals(this.project)))
  }

  /** Runs `work` on the notebook as it is on disk, with no other work on it in between. */
  inTurn<Result>(work: (builder: NotebookBuilder) => Result | Promise<Result>): Promise<Result> {
    return this.live.inTurn(async () => work(await this.read()))
  }

  /** Appends an event and announces it. Returns the notebook with the event in it. Call it within `inTurn`. */
  async save(before: NotebookBuilder, sessionID: string, event: AgentEvent, extra?: Fields): Promise<NotebookBuilder> {
    const line = { ...stamped(sessionID, "agent", event), ...extra }
    checkSize(line)
    this.recorder.write(line)
    this.events.emit("research.changed", { sessionID })
    if (before !== this.standIn) return this.read()
    before.take({ ...line, line: 0, event })
    return before
  }

  /** Why nothing is compared, if `builder` is not the whole notebook. */
  declined(builder: NotebookBuilder): string | undefined {
    return builder === this.standIn ? this.tooLarge() : undefined
  }

  private async read(): Promise<NotebookBuilder> {
    const builder = await this.live.read(this.project)
    if (builder) {
      for (const sessionID of builder.experiments.busySessions().filter(hasLostHost)) this.endOrphan(builder, sessionID)
      return builder
    }
    const { NotebookBuilder } = await import("../../research/notebook/builder.ts")
    this.standIn ??= new NotebookBuilder(`-${randomUUID().slice(0, 4)}-`)
    return this.standIn
  }

  /** Writes the end that a killed host could not, as its presence file will not tell of it for ever. */
  private endOrphan({ experiments }: NotebookBuilder, sessionID: string): void {
    experiments.abandon(sessionID)
    try {
      this.recorder.end(sessionID, true)
    } catch (error) {
      this.events.emit("warning", messageOf(error))
    }
  }

  private tooLarge(): string {
    return (
      `The journals are over ${LARGEST_TEXT}, so OpenCode does not read them. Logging and \`logbook research\` still work. ` +
      `To archive old journals, move them from ${this.folder} into a subfolder of it.`
    )
  }
}
