// The /tasks panel. Its main page is the tree, with the keys that edit it; the others are details and history.

import { wrap } from "../../common/text.ts"
import { duration } from "../../common/words.ts"
import { obstacle } from "../../plan/present/row.ts"
import type { Element } from "../kit/elements.ts"
import { Feed } from "../kit/feed.ts"
import { bold, type Line, line, muted, spread } from "../kit/line.ts"
import { drawPanel, type Key, movementKeys, type Page } from "../kit/panel.ts"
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
    const tree: Page = {
      keys: [
        ...editKeys(actions),
        { hint: ["v", "details"], bind: { v: open(() => details) } },
        { hint: ["h", "history"], bind: { h: open(() => history) } },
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

    const histories = new Feed(screen.views.history)
    const changes = histories.watch(() => (isShown(history) ? sessionID : undefined))
    createEffect(on(editor.stored, () => histories.refresh(), { defer: true }))
    return [tree, details, history]
  })
}

function editKeys(actions: TaskActions): Key[] {
  return [
    ...movementKeys("move", actions.step),
    { hint: ["← →", "fold"], bind: { left: actions.fold, right: actions.unfold } },
    { hint: ["space", "done"], bind: { space: actions.toggleDone } },
    { hint: ["s", "status"], bind: { s: actions.setStatus } },
    { hint: ["a", "add"], bind: { a: actions.add } },
    { hint: ["r", "rename"], bind: { "r,return": actions.rename } },
    { hint: ["n", "note"], bind: { n: actions.setNote } },
    { hint: ["t", "check"], bind: { t: actions.setCheck } },
    { hint: ["p", "priority"], bind: { p: actions.setPriority } },
    { hint: ["w", "wait for"], bind: { w: actions.toggleDependency } },
    { hint: ["d", "delete"], bind: { "d,delete": actions.remove } },
    {
      hint: ["K J", "reorder"],
      bind: { "shift+k,shift+up": actions.move("up"), "shift+j,shift+down": actions.move("down") },
    },
    { hint: ["< >", "indent"], bind: { "<": actions.move("out"), ">": actions.move("in") } },
    { hint: ["u", "undo"], bind: { u: actions.undo } },
    { hint: ["c", "copy"], bind: { c: actions.copy } },
    { hint: ["f", "file"], bind: { f: actions.openFile } },
    { hint: ["i", "import"], bind: { i: actions.import } },
    { hint: ["o", "carry over"], bind: { o: actions.carryOver } },
  ]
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
