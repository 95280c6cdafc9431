// The conversation that release 0.1 had when it wrote the samples, and that the tests have again.
import { call, gate } from "../harness/model.ts"
import { planBecomes, setAsPerson, setPlan, task, update } from "../host/helpers.ts"

export const FIRST_PLAN = [
  task("T1", "Measure the build", "in_progress", { active_form: "Measuring the build", priority: "high" }),
  task("T1.1", "Time a cold build", "done", { parent_id: "T1" }),
  task("T2", "Cache the linker's output", "pending", { depends_on: ["T1"] }),
  task("T3", "Write it up, naïvely", "pending", { note: "For the team's wiki" }),
]

const log = (type, fields) => call("research_log", { type, ...fields })

const FINDINGS = [
  log("approach", { id: "A1", title: "Parallel jobs", status: "active", description: "Use every core" }),
  log("hypothesis", { id: "H1", text: "Compiling dominates", approach_id: "A1" }),
  log("experiment_start", { id: "E1", name: "baseline", params: { jobs: 1 }, approach_id: "A1", hypothesis_id: "H1" }),
  log("experiment_end", { experiment_id: "E1", status: "success", metrics: { seconds: 92 }, better: "lower" }),
  log("experiment_start", { id: "E2", name: "many jobs", params: { jobs: 64 }, approach_id: "A1" }),
  log("experiment_end", { experiment_id: "E2", status: "failure", metrics: { seconds: 0 }, summary: "Out of memory" }),
  log("experiment_start", { id: "E3", name: "eight jobs", params: { jobs: 8 }, approach_id: "A1" }),
  log("experiment_end", { experiment_id: "E3", status: "success", metrics: { seconds: 31 } }),
  log("metric", { key: "size", value: 12, unit: "MB", better: "lower" }),
  log("decision", { question: "How many jobs?", choice: "8", alternatives: ["1", "64"], reasoning: "Fastest" }),
  log("insight", { text: "Linking dominates", evidence: "E3" }),
  log("direction", { from: "Jobs", to: "Caching", reason: "No cores left" }),
  log("blocker", { id: "B1", title: "No disk space", severity: "high" }),
  log("blocker_resolved", { blocker_id: "B1", fix: "Cleared the cache" }),
]

export const PROMPTS = ["Make a plan.", "Measure it.", "Cache it."]

/** The plan after the second prompt, which is also what the staged undo of the third leaves. */
export const UNDONE = ["T1 done", "T1.1 done", "T2 pending", "T3 cancelled"]
export const REDONE = ["T1 done", "T1.1 done", "T2 blocked", "T3 cancelled", "T4 pending"]

/** Three prompts, a person's edit and a staged undo. `whileWorking` runs in the middle of the last turn. */
export async function tellStory(host, whileWorking = (_sessionID) => {}) {
  const id = await host.create()
  await host.run(id, [setPlan(...FIRST_PLAN)], PROMPTS[0])
  await setAsPerson(host, id, "T3", "cancelled")
  await host.run(id, [...FINDINGS, update("T1", "done")], PROMPTS[1])

  const thinking = gate(update("T4", "pending", { summary: "Ask for a bigger disk" }))
  const turn = host.run(id, [update("T2", "blocked", { note: "The disk is full" }), thinking.reply], PROMPTS[2])
  await thinking.reached
  await whileWorking(id)
  thinking.release()
  await turn

  await host.undo(id, (await host.prompts(id))[2])
  await planBecomes(host, id, UNDONE)
  return id
}

/** The ids and times that the host and the model gave this telling. Stored files refer to them. */
export async function landmarksOf(host, sessionID) {
  const messages =
    host.version === 1
      ? (await host.api("GET", `/session/${sessionID}/message`)).map(({ info }) => info)
      : await host.api("GET", `/session/${sessionID}/message?order=asc&limit=200`)
  const spoken = messages.filter(({ role, type }) => ["user", "assistant"].includes(role ?? type))
  const results = host.model.rounds(sessionID).at(-1).messages
  return {
    sessionID,
    messages: spoken.map(({ id, time }) => ({ id, at: time.created })),
    calls: results.flatMap((message) => message.tool_call_id ?? []),
  }
}
