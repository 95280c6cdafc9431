// A project's research, as the plugin uses it: log, recall, remind and show.
import { randomUUID } from "node:crypto"
import { codeID } from "../../common/code/id.ts"
import { Refusal } from "../../common/errors.ts"
import type { Fields } from "../../common/loose.ts"
import { type Project, projectOf } from "../../common/project.ts"
import { inSlices } from "../../common/slices.ts"
import { some } from "../../common/words.ts"
import { checkSize, type LogCall, readCall } from "../../research/input/read-call.ts"
import { stamped } from "../../research/journal/append.ts"
import { readCheckout } from "../../research/journal/code.ts"
import type { AgentEvent } from "../../research/journal/event.ts"
import { journalFolder, journalsOf, notebookDirectory } from "../../research/journal/paths.ts"
import { Recorder } from "../../research/journal/recorder.ts"
import { distrustJournals, keepJournals } from "../../research/journal/spares.ts"
import { NotebookBuilder } from "../../research/notebook/builder.ts"
import { bestOf } from "../../research/notebook/code.ts"
import { isSmall, LARGEST_TEXT, LiveNotebook } from "../../research/notebook/live.ts"
import { hasFindings, type Notebook } from "../../research/notebook/notebook.ts"
import { resolve } from "../../research/notebook/resolve.ts"
import { Answers, heading } from "../../research/present/answer.ts"
import type { Drift } from "../../research/present/code.ts"
import { digest, pointer } from "../../research/present/digest.ts"
import { joined } from "../../research/present/phrases.ts"
import { readQuery, recall } from "../../research/present/recall.ts"
import {
  type NotebookPage,
  notebookPage,
  noticePage,
  noticeView,
  type ResearchView,
  researchView,
} from "../../research/present/view.ts"
import type { Events } from "../events.ts"
import { driftFromBest } from "./code.ts"
import { Outputs } from "./outputs.ts"

export class Research {
  readonly project: Project
  /** Takes the automatic events. */
  readonly recorder: Recorder
  readonly outputs: Outputs
  private readonly live: LiveNotebook
  private latestDrift?: { key: string; drift: Drift }
  /** The sessions whose views say whether the best run is the present code, which an edit may change. */
  private readonly shownDrift = new Set<string>()
  private readonly answers = new Answers()
  /** While the journals are too large to read, this stands in for the notebook. It has only what was logged since. */
  private readonly standIn = new NotebookBuilder(`-${randomUUID().slice(0, 4)}-`)

  /** With `always`, every session gets a journal; without, only one that logs. */
  constructor(
    directory: string,
    always: boolean,
    private readonly events: Events,
  ) {
    this.project = projectOf(directory)
    this.recorder = new Recorder(this.project, always)
    this.outputs = new Outputs(this.project)
    this.live = LiveNotebook.of(this.project)
    events.on("files.touched", () => {
      for (const sessionID of this.shownDrift.keys()) events.emit("research.changed", { sessionID })
      this.shownDrift.clear()
    })
  }

  /** Where the journals are written. */
  get folder(): string {
    return journalFolder(notebookDirectory(this.project))
  }

  /** A `research_log` call: appends the event, and answers with what the notebook knows about it. */
  async log(sessionID: string, input: unknown): Promise<string> {
    try {
      const call = readCall(input)
      return await this.inTurn((builder) => this.logCall(builder, sessionID, call))
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`${error.message} Nothing was logged.`) : error
    }
  }

  private async logCall(
    before: NotebookBuilder,
    sessionID: string,
    { event, extra, repairs }: LogCall,
  ): Promise<string> {
    const resolved = resolve(before, sessionID, event)
    if (event.type === "experiment_end" && !resolved.isUpdate) {
      const checkout = await readCheckout(this.project)
      Object.assign(resolved.event, checkout, { commit: checkout.commit ?? event.commit })
    }

    const after = await this.save(before, sessionID, resolved.event, extra)

    const news = this.declined(after) ?? this.answers.about(after, sessionID, resolved)
    const repaired = some([...repairs, ...resolved.repairs], 6, "; ")
    return joined(" ", heading(resolved), news, repaired && `Repaired: ${repaired}.`)
  }

  recall(sessionID: string, input: unknown): Promise<string> {
    return this.withNotebook(async (notebook) => {
      const query = readQuery(input)
      if (query || !hasFindings(notebook)) return inSlices(recall(notebook, sessionID, query))
      return digest(notebook, sessionID, false, await this.drift(notebook, sessionID))
    })
  }

  /** Refuses if the notebook is too large to read. */
  withNotebook<Result>(work: (notebook: Notebook) => Result | Promise<Result>): Promise<Result> {
    return this.inTurn((builder) => {
      if (builder === this.standIn) throw new Refusal(this.tooLarge())
      return work(builder.notebook)
    })
  }

  /** For a model that has lost its context. */
  digest(sessionID: string, canRecall: boolean): Promise<string | undefined> {
    return this.describe(
      async (notebook) => digest(notebook, sessionID, canRecall, await this.drift(notebook, sessionID)),
      String,
    )
  }

  /** For a session that has logged nothing yet, in a project where others have. It never waits for a large notebook. */
  async pointer(sessionID: string, canRecall: boolean): Promise<string | undefined> {
    if (!isSmall(this.project)) return this.recorder.hasJournal(sessionID) ? undefined : pointer(undefined, canRecall)
    return this.describe(
      (notebook) => (notebook.sessions.has(sessionID) ? undefined : pointer(notebook, canRecall)),
      String,
    )
  }

  /** The sidebar's block. A session that has logged nothing has none, and a large notebook is not read to learn that. */
  async view(sessionID: string): Promise<ResearchView | undefined> {
    if (journalsOf(this.project, sessionID).length === 0 && !isSmall(this.project)) return undefined
    return this.describe(
      async (notebook) =>
        notebook.sessions.has(sessionID)
          ? researchView(notebook, sessionID, await this.drift(notebook, sessionID))
          : undefined,
      noticeView,
    )
  }

  page(sessionID?: string): Promise<NotebookPage | undefined> {
    return this.describe(
      async (notebook) => notebookPage(notebook, sessionID, await this.drift(notebook, sessionID)),
      noticePage,
    )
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

  /** Git is not asked while the session's experiment runs, which that would slow. */
  private async drift(notebook: Notebook, sessionID?: string): Promise<Drift> {
    const snapshot = bestOf(notebook, sessionID)?.snapshot
    const latest = notebook.experiments.at(-1)
    if (!snapshot || (latest?.status === "running" && latest.session_id === sessionID)) return undefined
    if (sessionID) this.shownDrift.add(sessionID)
    const key = `${snapshot} ${await codeID(this.project)} ${notebook.outputs.size}`
    if (this.latestDrift?.key !== key)
      this.latestDrift = { key, drift: await driftFromBest(this.project, notebook, sessionID) }
    return this.latestDrift.drift
  }

  private async read(): Promise<NotebookBuilder> {
    return (await this.live.read(this.project)) ?? this.standIn
  }

  /** Undefined if nothing has been logged. */
  private describe<Shown>(
    show: (notebook: Notebook) => Shown | Promise<Shown>,
    showNotice: (notice: string) => Shown,
  ): Promise<Shown | undefined> {
    return this.inTurn((builder) => {
      if (builder === this.standIn) return showNotice(this.tooLarge())
      return hasFindings(builder.notebook) ? show(builder.notebook) : undefined
    })
  }

  private tooLarge(): string {
    return (
      `The journals are over ${LARGEST_TEXT}, so OpenCode does not read them. Logging and \`logbook research\` still work. ` +
      `To archive old journals, move them from ${this.folder} into a subfolder of it.`
    )
  }
}
