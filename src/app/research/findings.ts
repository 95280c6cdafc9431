import { codeID } from "../../common/code/id.ts"
import { Refusal } from "../../common/errors.ts"
import type { Fields } from "../../common/loose.ts"
import type { Project } from "../../common/project.ts"
import { inSlices } from "../../common/slices.ts"
import { some } from "../../common/words.ts"
import { type LogCall, readCall } from "../../research/input/read-call.ts"
import { readCheckout } from "../../research/journal/code.ts"
import type { AgentEvent } from "../../research/journal/event.ts"
import { journalsOf } from "../../research/journal/paths.ts"
import type { Recorder } from "../../research/journal/recorder.ts"
import type { NotebookBuilder } from "../../research/notebook/builder.ts"
import { bestOf } from "../../research/notebook/code.ts"
import { isSmall } from "../../research/notebook/live.ts"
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

/** A project's journals, as `Research` reads and writes them. */
interface Journals {
  project: Project
  recorder: Pick<Recorder, "hasJournal">
  inTurn<Result>(work: (builder: NotebookBuilder) => Result | Promise<Result>): Promise<Result>
  withNotebook<Result>(work: (notebook: Notebook) => Result | Promise<Result>): Promise<Result>
  save(before: NotebookBuilder, sessionID: string, event: AgentEvent, extra?: Fields): Promise<NotebookBuilder>
  declined(builder: NotebookBuilder): string | undefined
}

export class Findings {
  private latestDrift?: { key: string; drift: Drift }
  /** The sessions whose views say whether the best run is the present code, which an edit may change. */
  private readonly shownDrift = new Set<string>()
  private readonly answers = new Answers()

  constructor(
    private readonly journals: Journals,
    events: Events,
  ) {
    events.on("files.touched", () => {
      for (const sessionID of this.shownDrift.keys()) events.emit("research.changed", { sessionID })
      this.shownDrift.clear()
    })
  }

  /** A `research_log` call: appends the event, and answers with what the notebook knows about it. */
  async log(sessionID: string, input: unknown): Promise<string> {
    try {
      const call = readCall(input)
      return await this.journals.inTurn((builder) => this.logCall(builder, sessionID, call))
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
      const checkout = await readCheckout(this.journals.project)
      Object.assign(resolved.event, checkout, { commit: checkout.commit ?? event.commit })
    }

    const after = await this.journals.save(before, sessionID, resolved.event, extra)

    const news = this.journals.declined(after) ?? this.answers.about(after, sessionID, resolved)
    const repaired = some([...repairs, ...resolved.repairs], 6, "; ")
    return joined(" ", heading(resolved), news, repaired && `Repaired: ${repaired}.`)
  }

  recall(sessionID: string, input: unknown): Promise<string> {
    return this.journals.withNotebook(async (notebook) => {
      const query = readQuery(input)
      if (query || !hasFindings(notebook)) return inSlices(recall(notebook, sessionID, query))
      return digest(notebook, sessionID, false, await this.drift(notebook, sessionID))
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
    if (!isSmall(this.journals.project))
      return this.journals.recorder.hasJournal(sessionID) ? undefined : pointer(undefined, canRecall)
    return this.describe(
      (notebook) => (notebook.sessions.has(sessionID) ? undefined : pointer(notebook, canRecall)),
      String,
    )
  }

  /** The sidebar's block. A session that has logged nothing has none, and a large notebook is not read to learn that. */
  async view(sessionID: string): Promise<ResearchView | undefined> {
    if (journalsOf(this.journals.project, sessionID).length === 0 && !isSmall(this.journals.project)) return undefined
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

  /** Git is not asked while the session's experiment runs, which that would slow. */
  private async drift(notebook: Notebook, sessionID?: string): Promise<Drift> {
    const snapshot = bestOf(notebook, sessionID)?.snapshot
    const latest = notebook.experiments.at(-1)
    if (!snapshot || (latest?.status === "running" && latest.session_id === sessionID)) return undefined
    if (sessionID) this.shownDrift.add(sessionID)
    const key = `${snapshot} ${await codeID(this.journals.project)} ${notebook.outputs.size}`
    if (this.latestDrift?.key !== key)
      this.latestDrift = { key, drift: await driftFromBest(this.journals.project, notebook, sessionID) }
    return this.latestDrift.drift
  }

  /** Undefined if nothing has been logged. */
  private describe<Shown>(
    show: (notebook: Notebook) => Shown | Promise<Shown>,
    showNotice: (notice: string) => Shown,
  ): Promise<Shown | undefined> {
    return this.journals.inTurn((builder) => {
      const notice = this.journals.declined(builder)
      if (notice) return showNotice(notice)
      return hasFindings(builder.notebook) ? show(builder.notebook) : undefined
    })
  }
}
