// Writes the journal's automatic events: a session's status, its plan's progress and its end.
import type { App } from "../app/app.ts"
import type { Host } from "../app/host.ts"
import { isRunning } from "../sessions/session.ts"

export function journalSessions({ events, research, attempt }: App, host: Host): void {
  if (!research) return
  events.on("session.changed", ({ sessionID, state, tool }) => {
    const status = isRunning(state) ? "busy" : state === "error" ? "error" : "idle"
    void attempt("write the journal", () => research.recorder.status(sessionID, status, tool))
  })
  events.on("plan.changed", ({ sessionID, plan }) => {
    if (!plan?.revision) return
    void attempt("write the journal", async () => {
      if (await host.owns(sessionID)) research.recorder.progress(sessionID, plan.tasks)
    })
  })
  events.on("session.deleted", ({ sessionID }) => void attempt("end the journal", () => research.end(sessionID)))
}
