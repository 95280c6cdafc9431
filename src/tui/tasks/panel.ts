// The /tasks panel. Its main page is the tree, with the keys that edit it; the others are details, history and keys.

import { wrap } from "../../common/text.ts"
import { duration } from "../../common/words.ts"
import { obstacle } from "../../plan/present/row.ts"
import type { Element } from "../kit/elements.ts"
import { Feed } from "../kit/feed.ts"
import { bold, type Line, line, muted, spread } from "../kit/line.ts"
import { drawPanel, hints, type Key, movementKeys, type Page, unhinted } from "../kit/panel.ts"
import { createEffect, on } from "../kit/runtime.ts"
import type { PanelFrame } from "../kit/screen.ts"
import type { List } from "../kit/viewport.ts"
import type { TuiState } from "../state.ts"
import { TaskActions } from "./actions.ts"
import { type TreeCursor, treeCursor } from "./cursor.ts"
import { detailArea, detailHeading, detailLines } from "./details.ts"
import { PlanEditor } from "./editor.ts"
import type { FoldedRow } from "./excerpt.ts"
import { historyBody } from "./history.ts"
import { planBar, planCount, sourceLines, standingTag, taskLines, warningLines } from "./lines.ts"

const EMPTY = "No tasks yet. Press a to add one, f to work from a Markdown file, or i to import a checklist."
const CURSOR = "❯ "
const KEY_COLUMNS = 6

export function tasksPanel(state: TuiState, frame: PanelFrame): Element {
  const { screen } = state
  const { sessionID } = frame
  const editor = new PlanEditor(state, sessionID)
  const cursor = treeCursor(state.selectedID, editor.shown)
  const actions = new TaskActions(screen, editor, cursor)

  const head = (subtitle: string) => (columns: number) => {
    const title = line(bold("Tasks"), ...planCount(editor.shown(), screen.isBusy(sessionID)), muted(subtitle))
    return [
      spread(title, planBar(editor.shown()), columns),
      ...sourceLines(editor.stored(), columns),
      ...warningLines(editor.stored()?.warning, columns),
    ]
  }

  return drawPanel(screen, frame, ({ scrollKeys, show, isShown }) => {
    const open = (page: () => Page) => () => show(page())
    const allKeys: Key[] = [
      ...editKeys(actions),
      { hint: ["v", "read its details"], bind: { v: open(() => details) } },
      { hint: ["h", "see the history"], bind: { h: open(() => history) } },
    ]
    const tree: Page = {
      keys: [
        ...unhinted(allKeys),
        ...movementKeys("move", actions.step),
        { hint: ["space", "done"], bind: { space: actions.toggleDone } },
        { hint: ["a", "add"], bind: { a: actions.add } },
        { hint: ["?", "keys"], bind: { "?": open(() => keys) } },
      ],
      head: head(""),
      body: (columns) => treeBody(cursor, actions, columns),
      belowBody(size) {
        const row = cursor.selected()
        return row ? detailArea(row, editor.shown(), size) : []
      },
      wheel: actions.step,
    }
    const details: Page = {
      keys: [...scrollKeys, { bind: { v: open(() => tree) } }],
      head: head(" · details"),
      body(columns) {
        const row = cursor.selected()
        return row ? [detailHeading(row, columns), ...detailLines(row, editor.shown(), columns)] : []
      },
    }
    const history: Page = {
      keys: [...scrollKeys, { bind: { h: open(() => tree) } }],
      head: head(" · history"),
      body: (columns) => historyBody(changes(), columns),
    }
    const fromList = allKeys.map((key) => after(() => show(tree), key))
    const keys: Page = {
      keys: [...scrollKeys, ...unhinted(fromList), { bind: { "?": open(() => tree) } }],
      head: head(" · keys"),
      body: () => hints(fromList, KEY_COLUMNS),
    }

    const histories = new Feed(screen.views.history)
    const changes = histories.watch(() => (isShown(history) ? sessionID : undefined))
    createEffect(on(editor.stored, () => histories.refresh(), { defer: true }))
    return [tree, details, history, keys]
  })
}

function editKeys(actions: TaskActions): Key[] {
  return [
    { hint: ["← →", "fold or unfold"], bind: { left: actions.fold, right: actions.unfold } },
    { hint: ["space", "mark it done, or pending again"], bind: { space: actions.toggleDone } },
    { hint: ["s", "choose its status"], bind: { s: actions.setStatus } },
    { hint: ["a", "add a task below it"], bind: { a: actions.add } },
    { hint: ["r", "rename it"], bind: { "r,return": actions.rename } },
    { hint: ["n", "write its note"], bind: { n: actions.setNote } },
    { hint: ["t", "set its check"], bind: { t: actions.setCheck } },
    { hint: ["p", "set its priority"], bind: { p: actions.setPriority } },
    { hint: ["w", "make it wait for another"], bind: { w: actions.toggleDependency } },
    { hint: ["d", "delete it"], bind: { "d,delete": actions.remove } },
    {
      hint: ["K J", "move it up or down"],
      bind: { "shift+k,shift+up": actions.move("up"), "shift+j,shift+down": actions.move("down") },
    },
    { hint: ["< >", "move it out or in"], bind: { "<": actions.move("out"), ">": actions.move("in") } },
    { hint: ["u", "undo your last edit"], bind: { u: actions.undo } },
    { hint: ["c", "copy the plan"], bind: { c: actions.copy } },
    { hint: ["f", "make a file the plan"], bind: { f: actions.openFile } },
    { hint: ["i", "import a checklist"], bind: { i: actions.import } },
    { hint: ["o", "carry over from another session"], bind: { o: actions.carryOver } },
  ]
}

/** The key, with `first` run before whatever it does. */
function after(first: () => void, { hint, bind }: Key): Key {
  const then = (run: () => void) => () => {
    first()
    run()
  }
  return { hint, bind: Object.fromEntries(Object.entries(bind).map(([names, run]) => [names, then(run)])) }
}

function treeBody(cursor: TreeCursor, actions: TaskActions, columns: number): List | Line[] {
  const rows = cursor.rows()
  if (rows.length === 0) return wrap(EMPTY, columns).map((text) => line(muted(text)))

  function rowLines(row: FoldedRow, selected: boolean): Line[] {
    const { task, folded, spentMs } = row
    const onClick = () => actions.select(task.id)
    const lines = taskLines(row, {
      columns: columns - CURSOR.length,
      mostLines: 1,
      tag: joined(
        folded > 0 && `+${folded}`,
        standingTag(row) ?? task.priority,
        spentMs !== undefined && duration(spentMs),
      ),
      remark: joined(obstacle(row), task.status !== "blocked" && task.note),
      onBoxClick() {
        onClick()
        actions.toggleDone()
      },
    })
    return lines.map(({ pieces }, index) => {
      const gutter = bold(selected && index === 0 ? CURSOR : " ".repeat(CURSOR.length))
      return { ...line(gutter, ...pieces), selected, onClick }
    })
  }

  const selected = cursor.index()
  const linesOf = (index: number) => rows.slice(index, index + 1).flatMap((row) => rowLines(row, index === selected))
  return { length: rows.length, selected, linesOf }
}

function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ")
}
