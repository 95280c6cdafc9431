import { expect, test } from "bun:test"
import { moveTask } from "../../src/plan/edit/arrange.ts"
import { outline } from "../../src/plan/model/tree.ts"
import { task } from "../host/helpers.ts"

const TREE = [
  task("A", "A", "done"),
  task("B", "B", "done"),
  task("B1", "B1", "done", { parent_id: "B" }),
  task("B2", "B2", "in_progress", { parent_id: "B", depends_on: ["A"] }),
  task("C", "C", "blocked", { depends_on: ["B2"] }),
]
const shape = (tasks) =>
  tasks &&
  outline(tasks)
    .map(({ task, depth }) => ">".repeat(depth) + task.id)
    .join(" ")

test.each([
  ["B", "up", "B >B1 >B2 A C"],
  ["B", "down", "A C B >B1 >B2"],
  ["B", "in", "A >B >>B1 >>B2 C"],
  ["C", "in", "A B >B1 >B2 >C"],
  ["B1", "out", "A B >B2 B1 C"],
  ["A", "up", undefined],
  ["A", "out", undefined],
  ["B1", "in", undefined],
  ["B2", "down", undefined],
])("%s moves %s with its subtree, where it can", (id, direction, expected) => {
  expect(shape(moveTask(TREE, id, direction))).toBe(expected)
})
