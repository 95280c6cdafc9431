// A run's own alerts: one for each job that needs a person, and one at the end. The plugin tells of a worker's requests.
import { alertAbout } from "../../app/notify/alert.ts"
import type { RunOutline } from "../../app/run/outline.ts"
import type { RunResult } from "../../app/run/run.ts"
import { messageOf } from "../../common/errors.ts"
import { costText } from "../../ledger/words.ts"
import type { RunEvent } from "../../runner/events.ts"
import { warn } from "../output.ts"
import { sendAlert } from "../send-alert.ts"
import { mergedText } from "./view.ts"

export class RunAlerts {
  private readonly sending: Promise<void>[] = []

  constructor(private readonly outline: RunOutline) {}

  logged(event: RunEvent): void {
    if (event.type !== "closed" || event.state === "merged") return
    const title = this.outline.jobs.find(({ key }) => key === event.job)?.title
    if (title) this.send(event.state === "blocked" ? "Blocked" : "Failed", event.reason ?? "", title)
  }

  needsPerson(text: string): void {
    this.send("Waiting", text)
  }

  /** Resolves when all alerts have left. */
  async ended({ jobs, open }: RunResult, error: unknown): Promise<void> {
    const state = this.outline.log.read()
    const cause = error ? messageOf(error) : state.isOverBudget() && open > 0 ? "The budget is used up." : ""
    const text = `${mergedText(jobs)}, for ${costText(state.spent()) ?? "nothing"}. ${cause}`
    this.send(open === 0 && !error ? "Finished" : "Stopped", text.trim())
    await Promise.all(this.sending)
  }

  private send(heading: string, text: string, title = this.outline.name): void {
    const { directory, checkout, branch } = this.outline
    const alert = alertAbout({ title, project: checkout.root, branch }, heading, text)
    this.sending.push(
      sendAlert(directory, alert).catch((error) => warn(`Could not send an alert. ${messageOf(error)}`)),
    )
  }
}
