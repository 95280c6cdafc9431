// What the keys of the /research panel do, and the page that shows what came of it.
import type { RunDiff } from "../../app/research/panel.ts"
import { messageOf } from "../../common/errors.ts"
import { plain, wrap } from "../../common/text.ts"
import { spelledOut } from "../../common/unseen.ts"
import { tableLines } from "../../research/present/table.ts"
import { bold, cut, type Line, line, muted, type Tone, toned } from "../kit/line.ts"
import type { Screen } from "../kit/screen.ts"

export interface Outcome {
  title: string
  body(columns: number): Line[]
}

const PATCH_TONES: [opening: RegExp, tone: Tone][] = [
  [/^(?:index |\+\+\+ |--- |@@)/, "muted"],
  [/^\+/, "success"],
  [/^-/, "error"],
]

export function researchActions(screen: Screen, sessionID: string, show: (outcome: Outcome) => void) {
  const { views } = screen
  let isActing = false

  /** A key that is held down must not undo one restore after another. */
  const action = (work: () => Promise<Outcome | undefined>) => async () => {
    if (isActing) return
    isActing = true
    try {
      const outcome = await work()
      if (outcome) show(outcome)
    } catch (error) {
      screen.toast({ variant: "error", message: plain(messageOf(error)) })
    } finally {
      isActing = false
    }
  }

  async function chooseRun(title: string): Promise<number | undefined> {
    const { choices } = await views.runChoices({ sessionID })
    if (choices.length === 0) throw new Error("No experiment has ended yet.")
    return screen.choose({ title, options: choices.map((choice) => ({ ...choice, title: plain(choice.title) })) })
  }

  function refuseWhileBusy(): void {
    if (screen.isBusy(sessionID)) throw new Error("The agent is at work on these files. Wait for it, or stop it first.")
  }

  return {
    diff: action(async () => {
      const number = await chooseRun("Compare with the baseline")
      if (number === undefined) return undefined
      const diff = await views.diffRun({ sessionID, number })
      return { title: "Against the baseline", body: (columns) => diffLines(diff, columns) }
    }),
    restore: action(async () => {
      refuseWhileBusy()
      const number = await chooseRun("Restore the code of (your files are kept)")
      return number === undefined ? undefined : textOutcome("Restore", await views.restoreRun({ sessionID, number }))
    }),
    undo: action(async () => {
      refuseWhileBusy()
      return textOutcome("Undo", await views.undoRestore({ sessionID }))
    }),
  }
}

function textOutcome(title: string, { lines }: { lines: string[] }): Outcome {
  const wrapped = (text: string, columns: number) =>
    text.startsWith(" ") ? cut(line(spelledOut(text)), columns) : wrap(plain(text), columns).map((part) => line(part))
  return { title, body: (columns) => lines.flatMap((text) => wrapped(text, columns)) }
}

function diffLines({ rows, patch, note }: RunDiff, columns: number): Line[] {
  const patchLines = patch.map((raw) => {
    const text = spelledOut(raw).replaceAll("\t", "  ")
    const tone = PATCH_TONES.find(([opening]) => opening.test(text))?.[1] ?? "text"
    return cut(line(text.startsWith("diff --git") ? bold(text) : toned(tone, text)), columns)
  })
  return [
    ...tableLines(rows, columns).map((text) => line(text)),
    line(),
    ...(note ? wrap(plain(note), columns).map((text) => line(muted(text))) : []),
    ...patchLines,
  ]
}
