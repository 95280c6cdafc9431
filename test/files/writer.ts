// Changes a plan in a file for ever, and prints each change that has returned. It is there to be killed.
import { writeSync } from "node:fs"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { linkTo } from "../../src/plan/mirror/link.ts"
import { progress } from "../../src/plan/model/progress.ts"
import { freeTasks } from "../../src/plan/present/shared.ts"

const [kind, directory] = process.argv.slice(2)

async function opened(sessionID) {
  const store = new PlanStore(sessionID)
  await store.openFile(linkTo(directory, "tasks.md"), { by: "person" })
  return store
}

async function changeFile() {
  const store = await opened("writer")
  for (let n = 0; ; n++) {
    const summary = `Added ${process.pid}-${n}`
    // A tick is written in place, and a new line by replacing the file.
    await editAsPerson(store, ({ tasks }) => ({
      update: n % 2 ? [{ summary }] : [{ id: progress(tasks).next.id, status: "done" }],
    }))
    writeSync(1, `${n % 2 ? summary : "ticked"}\n`)
  }
}

async function claim() {
  for (let n = 0; ; n++) {
    const sessionID = `claimer-${process.pid}-${n}`
    let id
    await editAsPerson(await opened(sessionID), (plan) => {
      id = progress(freeTasks(plan)).next.id
      return { update: [{ id, status: "in_progress" }] }
    })
    writeSync(1, `${sessionID} ${id}\n`)
  }
}

if (kind === "file") changeFile()
else claim()
