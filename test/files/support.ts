import { readFileSync } from "node:fs"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"

export const SPEC = `# Refunds

## Groundwork

- [x] T001 Add the table
- [ ] T002 Add the type

## Endpoint

- [ ] T003 Accept the request
  - Answer 201
- [ ] T004 Reject large amounts
`

export const open = (name, rest = {}) => call("tasks", { open: name, ...rest })
export const done = (ids) => call("tasks", { done: ids })
export const ticked = (text, ...ids) => ids.reduce((each, id) => each.replace(`[ ] ${id}`, `[x] ${id}`), text)

/** The statuses without the groups', such as "T001 done". */
export const work = (tasks) => tasks.filter(({ group }) => !group).map(({ id, status }) => `${id} ${status}`)

/** A file under a name of its own, so that no other test's sessions share it. */
export function planFile(directory, text = SPEC, name = `specs/${crypto.randomUUID().slice(0, 8)}.md`) {
  const file = write(join(directory, name), text)
  return { name, file, read: () => readFileSync(file, "utf8"), save: (next) => write(file, next) }
}
