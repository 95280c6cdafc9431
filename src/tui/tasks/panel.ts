// The /tasks panel: the whole tree or its history, and the keys that edit it.

import { plain, wrap } from "../../common/text.ts"
import { duration } from "../../common/words.ts"
import { waiting } from "../../plan/model/progress.ts"
import type { Task } from "../../plan/model/task.ts"
import type { HistoryLine } from "../../plan/present/describe.ts"
import type { Desk } from "../desk.ts"
import type { Element } from "../kit/elements.ts"
import { Feed } from "../kit/feed.ts"
import { bold, type Line, line, muted, spread } from "../kit/line.ts"
import { drawPanel, type Key } from "../kit/panel.ts"
import { createEffect, createSignal, on } from "../kit/runtime.ts"
import type { PanelFrame } from "../kit/screen.ts"
import { TaskActions } from "./actions.ts"
import { type TreeCursor, treeCursor } from "./cursor.ts"
import { planBar, standing, taskLines, waitsFor, warningLines } from "./lines.ts"

const PAGE = 10
const SELECTED_LINES = 8

export function tasksPanel(desk: Desk, frame: PanelFrame): Element {
  const { screen } = desk
  const { sessionID } = frame
  const plan = desk.plans.watch(() => sessionID)
  const histories = new Feed(screen.views.history)
  const history = histories.watch(() => sessionID)
  createEffect(on(plan, () => histories.refresh(), { defer: true }))

  const tasks = () => plan()?.tasks ?? []
  const [showsHistory, setShowsHistory] = createSignal(false)
  const tree = treeCursor(desk.cursor, tasks)
  const actions = new TaskActions(desk, sessionID, plan, tree)

  return drawPanel(screen, frame, (scroll) => {
    const step = (by: number) => () => (showsHistory() ? scroll(by) : actions.step(by)())
    const inTree = (hint: Key["hint"], bind: Key["bind"]): Key => {
      const guarded = Object.entries(bind).map(([key, run]) => [key, () => showsHistory() || run()])
      return { hint, bind: Object.fromEntries(guarded) }
    }
    const moves: Key = {
      hint: ["↑↓", "move"],
      bind: {
        "up,k": step(-1),
        "down,j": step(1),
        pageup: step(-PAGE),
        pagedown: step(PAGE),
        home: step(-Infinity),
        end: step(Infinity),
      },
    }
    const flip = { h: () => void setShowsHistory(!showsHistory()) }
    const keys: Key[] = [
      moves,
      inTree(["←→", "fold"], { left: actions.fold, right: actions.unfold }),
      inTree(["space", "done"], { space: actions.toggleDone }),
      inTree(["s", "status"], { s: actions.setStatus }),
      inTree(["a", "add"], { a: actions.add }),
      inTree(["r", "rename"], { "r,return": actions.rename }),
      inTree(["n", "note"], { n: actions.annotate }),
      inTree(["d", "delete"], { "d,delete": actions.remove }),
      inTree(["J K", "reorder"], {
        "shift+k,shift+up": actions.move("up"),
        "shift+j,shift+down": actions.move("down"),
      }),
      inTree(["< >", "indent"], { "<": actions.move("out"), ">": actions.move("in") }),
      inTree(["u", "undo"], { u: actions.undo }),
      { hint: ["h", "history"], bind: flip },
      inTree(["c", "copy"], { c: actions.copy }),
      inTree(["i", "import"], { i: actions.import }),
      inTree(["o", "carry over"], { o: actions.carryOver }),
    ]

    return {
      keys,
      wheel: (by) => step(by)(),
      page(columns) {
        const title = line(
          bold("Tasks"),
          ...standing(tasks(), screen.isBusy(sessionID)),
          showsHistory() && muted(" · history"),
        )
        const head = [spread(title, line(...planBar(tasks())), columns), ...warningLines(plan()?.warning, columns)]
        if (!showsHistory()) return { head, keys, body: treeBody(tasks(), tree, new Map(history()?.spent), columns) }
        return {
          head,
          keys: [moves, { hint: ["h", "back to the tree"], bind: flip }],
          body: historyBody(history()?.changes ?? [], columns),
        }
      },
    }
  })
}

function treeBody(tasks: readonly Task[], tree: TreeCursor, spent: Map<string, number>, columns: number): Line[] {
  if (tasks.length === 0)
    return wrap("No tasks yet. Press a to add one, or i to import a checklist.", columns).map((text) =>
      line(muted(text)),
    )
  const waits = waiting(tasks)
  return tree.rows().flatMap((row) => {
    const { task, folded } = row
    const selected = task === tree.selected()
    const time = spent.get(task.id)
    const tag = [folded > 0 && `+${folded}`, task.priority, time && duration(time)].filter(Boolean).join(" · ")
    const remark = [waitsFor(waits.get(task.id)), task.note].filter(Boolean).join(" · ")
    const lines = taskLines(row, { columns, most: selected ? SELECTED_LINES : 1, tag, remark })
    return lines.map((each) => ({ ...each, selected, onClick: () => tree.select(task.id) }))
  })
}

function historyBody(changes: readonly HistoryLine[], columns: number): Line[] {
  if (changes.length === 0) return [line(muted("Nothing has changed yet."))]
  return changes.toReversed().flatMap(({ at, by, text }) => {
    const date = new Date(at)
    const today = date.toDateString() === new Date().toDateString()
    const when = today ? date.toTimeString().slice(0, 5) : date.toDateString().slice(4, 10)
    const lead = `${when.padEnd(7)}${by.padEnd(8)}`
    return wrap(plain(text), columns - lead.length, 3).map((part, index) =>
      line(muted(index ? " ".repeat(lead.length) : lead), part),
    )
  })
}
