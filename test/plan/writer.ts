// A process that writes the plan of session "s", for the fault tests to kill, hold up or deny.
import { chmodSync, chownSync, readSync, writeSync } from "node:fs"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { planFolder } from "../../src/plan/paths.ts"

const NOBODY = 65534
const store = new PlanStore("s")
const say = (line) => writeSync(1, `${line}\n`)
const add = (summary) => editAsPerson(store, () => ({ update: { summary } }))
const sayFault = (error) => say(error.message)

const jobs = {
  /** Counts up in a task's summary, and prints each number once it is acknowledged. */
  async count(times = "Infinity") {
    const next = ({ tasks }) => ({ update: { id: "n", summary: Number(tasks[0]?.summary ?? 0) + 1 } })
    for (let n = 0; n < Number(times); n++) say((await editAsPerson(store, next)).tasks[0].summary)
  },

  /** Holds the lock until its input ends. */
  async hold() {
    await editAsPerson(store, () => {
      say("holding")
      readSync(0, Buffer.alloc(1))
      return { update: { summary: "Held up" } }
    }).catch(sayFault)
  },

  /** Writes before, while and after the folder is read-only. Root may write anywhere, so it steps down first. */
  async denied() {
    if (process.getuid() === 0) {
      chownSync(process.env.HOME, NOBODY, NOBODY)
      process.setuid(NOBODY)
    }
    await add("Before")
    chmodSync(planFolder(), 0o500)
    await add("Denied").catch(sayFault)
    say((await store.recordOutsideEdits()).tasks.length)
    chmodSync(planFolder(), 0o700)
    await add("After")
  },
}

const [job, ...args] = process.argv.slice(2)
jobs[job](...args)
