// An experiment's code, in words: how to get it back, whether it is what is there now, and what a restore did.
import type { ChangedFile } from "../../common/code/id.ts"
import type { Restored, Undone } from "../../common/code/restore.ts"
import { shellWord } from "../../common/shell-word.ts"
import { count, some } from "../../common/words.ts"
import type { Experiment } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"

/** The files that differ from the best run's code. Undefined if that is not known. */
export type Drift = readonly string[] | undefined

const MOST_NAMED = 3
const MOST_LISTED = 40

/** It works from any folder of the project, and loses nothing. */
export function restoreCommand({ id, number, session_id, sharesID }: Experiment): string {
  if (!/^\w[\w.-]{0,40}$/.test(id)) return `logbook research restore '#${number}'`
  return say.joined(" ", `logbook research restore ${id}`, sharesID && `--session ${shellWord(session_id)}`)
}

/** Ends the sentence "Its code is not known: …". */
export function unknownCodeText({ edited, startSnapshot, dirty, commit, ended }: Experiment): string {
  if (edited) {
    const start = startSnapshot && `Commit ${startSnapshot.slice(0, 12)} has the files from its start.`
    return say.joined(" ", `${some(edited, MOST_NAMED)} changed while it ran.`, start)
  }
  if (!ended) return "it has not ended."
  const reason = dirty
    ? "it ran on uncommitted changes"
    : commit
      ? "other runs name the same commit"
      : "it names no commit"
  return `${reason}. In git, research_run keeps each experiment's code.`
}

export function driftText(drift: Drift): string | undefined {
  if (!drift) return undefined
  if (drift.length === 0) return "it is the code that is there now"
  return `it is not the code that is there now: ${some(drift, MOST_NAMED)} ${drift.length === 1 ? "differs" : "differ"}`
}

/** `undo` is how the person takes it back. */
export function restoredLines(experiment: Experiment, { changed, leftOut, missing }: Restored, undo: string): string[] {
  const name = say.titled(experiment)
  const lines = [
    changed.length > 0 ? `Restored the code of ${name}:` : `The files are already those of ${name}.`,
    ...changeLines(changed),
    leftOut.length > 0 && `Not in a snapshot, so left as they are: ${some(leftOut, MOST_LISTED)}`,
    missing.length > 0 &&
      `Not restored: ${some(missing, MOST_LISTED)}. The repository there is missing, or lacks the run's commit.`,
    !experiment.snapshot &&
      experiment.dirty === undefined &&
      "The journal does not say whether the run had changes on top of its commit.",
    ...commandLine(experiment),
    changed.length > 0 && `Your files from before are kept. To go back: ${undo}`,
  ]
  return lines.flatMap((line) => (line ? line.split("\n") : []))
}

/** Settings are often in the command, so the code alone would not give the result again. */
export function commandLine({ command }: Experiment): string[] {
  return command ? [`It ran as: ${command}`] : []
}

export function undoneLines({ label, changed, edits }: Undone): string[] {
  return [
    `Undid the restore of ${label}${changed.length > 0 ? ":" : ". No file had to change."}`,
    ...changeLines(changed),
    ...(edits ? [`You had since edited ${some(edits.paths, MOST_LISTED)}. Those versions are in ${edits.folder}`] : []),
  ]
}

function changeLines(changed: readonly ChangedFile[]): string[] {
  const more = changed.length > MOST_LISTED ? [`  and ${count(changed.length - MOST_LISTED, "more file")}`] : []
  return [...changed.slice(0, MOST_LISTED).map(({ path, change }) => `  ${change.padEnd(8)}  ${path}`), ...more]
}
