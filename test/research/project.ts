// Scratch projects, and short ways to fill them.
import { afterAll } from "bun:test"
import { existsSync, mkdtempSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Events } from "../../src/app/events.ts"
import { Research } from "../../src/app/research/research.ts"
import { journalFile } from "../../src/research/journal/paths.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"

export const sample = (name) => readFileSync(join(ROOT, "test/samples/research", name), "utf8")

export function journal(directory, sessionID = "ses_a") {
  const file = journalFile(directory, sessionID)
  if (!existsSync(file)) return []
  return readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))
}

/** Call it once in a test file. */
export function projects() {
  const home = scratchHome()
  afterAll(home.remove)

  function project({ always = false, directory = mkdtempSync(join(home.root, "project-")) } = {}) {
    const research = new Research(directory, always, new Events())
    const log = (event, sessionID = "ses_a") => research.log(sessionID, event)
    return {
      directory,
      research,
      log,
      file: journalFile(directory, "ses_a"),
      save: (content, sessionID = "ses_a") => write(journalFile(directory, sessionID), content),
      /** A whole experiment that reports `loss`. Returns the answer to its end. */
      async run(name, loss, { params, approach_id, sessionID, ...end } = {}) {
        await log({ type: "experiment_start", name, params, approach_id }, sessionID)
        return log({ type: "experiment_end", status: "success", metrics: { loss }, better: "lower", ...end }, sessionID)
      },
    }
  }

  return { home, project }
}
