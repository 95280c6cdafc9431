// A call of `tasks` or `todowrite`, from its input to its answer: parse, apply, save, announce, answer.
import { Refusal } from "../../../common/errors.ts"
import { type Edit, isRead } from "../../../plan/input/read-edit.ts"
import type { Plan } from "../../../plan/plan.ts"
import { describePlan, describeResult } from "../../../plan/present/describe.ts"
import { brief, markTold } from "../../../plan/present/notes.ts"
import { describeTaken, showingTaken } from "../../../plan/present/shared.ts"
import type { App } from "../../app.ts"
import { describeChecks } from "../../checks/answer.ts"
import { type Answer, type Call, wholeText } from "../../tools/tool.ts"
import type { PlanStore } from "../store.ts"
import { openAsAgent } from "./open.ts"
import { applyAndSave, finishChecked } from "./save.ts"

/** With the lines around the list, the answer to `open` stays within 3 kB. */
const OPEN_LIST_BYTES = 2500

export async function editAsAgent(
  app: App,
  call: Call,
  input: unknown,
  parse: (input: unknown) => Edit,
): Promise<Answer> {
  let ifRefused = "The plan is unchanged."
  try {
    const edit = parse(input)
    const store = await app.plans.store(call.sessionID)
    if (isRead(edit) && !edit.open) return { text: await read(app, store, edit) }

    const displaced = edit.open ? await openAsAgent(app, call, edit.open) : []
    if (edit.open) ifRefused = "Only open has taken effect."

    // The store announces each save as `plan.changed`, as it does for every writer.
    const saved = await applyAndSave(store, call, edit)
    ifRefused = "The call's other changes stand."

    const { plan, verdicts } = await finishChecked(app.checks, store, call, edit, saved)

    const result = describeResult({ ...plan, dropped: [...displaced, ...saved.dropped] })
    const line = [result, describeTaken(saved.before, plan), String(edit.repairs), plan.warning]
      .filter(Boolean)
      .join(" ")
    const news = describeChecks(saved.waiting, verdicts, plan.tasks).join("\n")
    return edit.open ? { text: withOpenTasks(wholeText({ text: line, news }), plan) } : { text: line, news }
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} ${ifRefused}`) : error
  }
}

async function read({ options }: App, store: PlanStore, { repairs }: Edit): Promise<string> {
  const plan = await store.recordOutsideEdits()
  // Without notes, reading is the one way for the model to learn of a person's edits.
  if (!options.injectEveryRound) markTold(store.context, plan)
  return [describePlan(showingTaken(plan)), String(repairs), plan.warning].filter(Boolean).join("\n")
}

function withOpenTasks(answer: string, plan: Plan): string {
  const [_counts, ...list] = brief(plan, "tasks", OPEN_LIST_BYTES - Buffer.byteLength(answer)).split("\n")
  return [answer, ...list].join("\n")
}
