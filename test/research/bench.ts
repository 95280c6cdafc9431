// A project whose experiments print what they are told to.
import { join } from "node:path"
import { readNotebook } from "../../src/app/research/load.ts"
import { runExperiment } from "../../src/app/research/run.ts"
import { makeRepository } from "../harness/git.ts"
import { write } from "../harness/home.ts"

/** `project` is from `projects()`. */
export function benchIn(project, directory = makeRepository(project().directory)) {
  const own = project({ directory })
  /** Each of `outputs` is one run's: a text, or a function that gives a text or fields of the result. */
  async function answer(outputs, input = {}, sessionID = "ses_a") {
    const left = [outputs].flat()
    async function execute() {
      const next = left.shift()
      const given = typeof next === "function" ? await next() : next
      const { disturbed, ...result } = typeof given === "string" ? { output: given } : given
      return { result: { exit: 0, timedOut: false, ...result }, seconds: 1, disturbed }
    }
    const call = { name: "run", command: "./bench", repeat: left.length, ...input }
    return runExperiment(own.research, call, { sessionID, execute })
  }
  const measure = async (...args) => (await answer(...args)).split("\n").at(-1)
  const change = () => write(join(directory, "code.txt"), crypto.randomUUID())
  return { ...own, answer, measure, change, experiments: () => readNotebook(directory).experiments }
}
