// A call of `tasks` or `todowrite`, from its input to its answer: parse, apply, save, check, answer.
import { Refusal } from "../../../common/errors.ts"
import { some } from "../../../common/words.ts"
import { type Edit, isRead } from "../../../plan/input/read-edit.ts"
import { byID, isOpen, type Task } from "../../../plan/model/task.ts"
import type { Plan } from "../../../plan/plan.ts"
import { describePlan, describeResult } from "../../../plan/present/describe.ts"
import { brief, markTold } from "../../../plan/present/notes.ts"
import { describeTaken, showingTaken } from "../../../plan/present/shared.ts"
import { flawedChecks } from "../../../proof/check.ts"
import { describeChecks, describeFinalPass, describeRefused, flawWarning } from "../../../proof/present/answer.ts"
import type { Options } from "../../options.ts"
import type { Checker } from "../../proof/checker.ts"
import type { Proofs } from "../../proof/proofs.ts"
import { type Answer, type Call, wholeText } from "../../tools/tool.ts"
import type { PlanStore } from "../store.ts"
import { type Checking, finalPass, finishChecked } from "./check.ts"
import { type OpenNeeds, openAsAgent } from "./open.ts"
import { applyAndSave, authorOf } from "./save.ts"

/** With the lines around the list, the answer to `open` stays within 3 kB. */
const OPEN_LIST_BYTES = 2500

export interface AgentEditNeeds extends OpenNeeds {
  options: Pick<Options, "injectEveryRound">
  checker: Checker
  proofs: Proofs
}

export async function editAsAgent(
  needs: AgentEditNeeds,
  call: Call,
  input: unknown,
  parse: (input: unknown) => Edit,
): Promise<Answer> {
  let ifRefused = "The plan is unchanged."
  try {
    const edit = parse(input)
    const store = await needs.plans.store(call.sessionID)
    if (isRead(edit) && !edit.open) return { text: await read(needs, store, edit) }

    const displaced = edit.open ? await openAsAgent(needs, call, edit.open) : []
    if (edit.open) ifRefused = "Only open has taken effect."

    // The store announces each save as `plan.changed`, as it does for every writer.
    const saved = await applyAndSave(store, call, edit)
    ifRefused = "The call's other changes stand."

    const checking = checkingFor(needs, store, call)
    const checked = await finishChecked(checking, saved.plan, saved.waiting, edit.done.length > 0)
    const { plan: passed, rulings } = isRead(edit) ? checked : await finalPass(checking, checked)
    const plan = await store.offerNext(passed)

    const result = describeResult({ ...plan, dropped: [...displaced, ...saved.dropped] })
    const line = [result, describeTaken(saved.before, plan), String(edit.repairs), plan.warning]
      .filter(Boolean)
      .join(" ")
    const news = [
      some(edit.repairs.leftOut, 8, "\n"),
      fileWarning(store, plan, Boolean(edit.open)),
      ...describeRefused(saved.flawed),
      ...describeChecks(saved.waiting, checked.rulings, checked.plan.tasks),
      ...describeFinalPass(rulings),
      flawWarning(flawedChecks(edit.open ? plan.tasks : finishedSince(saved.before, plan))),
    ]
      .filter(Boolean)
      .join("\n")
    return edit.open ? { text: withOpenTasks(wholeText({ text: line, news }), plan) } : { text: line, news }
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} ${ifRefused}`) : error
  }
}

const toldOfFile = new WeakMap<PlanStore, string | undefined>()

/** To save tokens it is said when it is new, with the whole plan, and when the plan looks finished. */
function fileWarning(store: PlanStore, { file, tasks }: Plan, showsPlan: boolean): string | undefined {
  const isNews = toldOfFile.get(store) !== file?.warning
  toldOfFile.set(store, file?.warning)
  return isNews || showsPlan || !tasks.some(isOpen) ? file?.warning : undefined
}

function checkingFor({ checker, proofs, ledgers, directory }: AgentEditNeeds, store: PlanStore, call: Call): Checking {
  return {
    judge: (plan, command, tasks) => checker.judge(call, plan, command, tasks),
    async prove(plan) {
      await call.waitForEarlierCalls?.()
      return proofs.of(plan, directory, ledgers.of(call.sessionID))
    },
    save: async (revise) =>
      (await store.edit((plan) => ({ write: { ...authorOf(call), ...revise(plan) } }), call.permit)).after,
  }
}

function finishedSince(before: Plan, { tasks }: Plan): Task[] {
  const earlier = byID(before.tasks)
  return tasks.filter(({ id, status }) => status === "done" && earlier.get(id)?.status !== "done")
}

async function read({ options }: AgentEditNeeds, store: PlanStore, { repairs }: Edit): Promise<string> {
  const plan = await store.recordOutsideEdits()
  // Without notes, reading is the one way for the model to learn of a person's edits.
  if (!options.injectEveryRound) markTold(store.context, plan)
  return [
    describePlan(showingTaken(plan)),
    String(repairs),
    plan.warning,
    fileWarning(store, plan, true),
    flawWarning(flawedChecks(plan.tasks)),
  ]
    .filter(Boolean)
    .join("\n")
}

function withOpenTasks(answer: string, plan: Plan): string {
  const [_counts, ...list] = brief(plan, "tasks", OPEN_LIST_BYTES - Buffer.byteLength(answer)).split("\n")
  return [answer, ...list].join("\n")
}
