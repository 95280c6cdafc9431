// Reads the numbers of an experiment's runs, and tells a run that failed from one that gave a result.
import { readEnd } from "../../common/file-end.ts"
import { inSlices } from "../../common/slices.ts"
import { duration } from "../../common/words.ts"
import type { RunCall } from "../../research/input/read-run.ts"
import type { Goal } from "../../research/journal/event.ts"
import { keysOf } from "../../research/notebook/notebook.ts"
import {
  countsFailedTests,
  medianRun,
  type Numbers,
  numbersOfRun,
  whyIncomparable,
  whyUnmeasured,
} from "../../research/output/measurement.ts"
import { readRunOutput } from "../../research/output/read-output.ts"
import type { CommandResult, Execution } from "../commands/execution.ts"

/** Of a longer output, only this much of the end is searched for numbers. */
const MOST_MEGABYTES = 4
/** From here on, an exit code is a shell's: a time-out, a missing program or a signal. */
const SHELL_EXITS = 124

interface Measurement {
  /** The numbers of each run; of a failure, only those of the run that failed. */
  runs: Numbers[]
  failure?: string
  /** The run that failed, or else the median one. */
  shown: CommandResult
  made: Execution[]
}

/** Stops at a run that fails. */
export async function measure(
  executions: Iterable<Execution> | AsyncIterable<Execution>,
  { repeat }: RunCall,
  goal: Goal | undefined,
): Promise<Measurement> {
  const runs: Numbers[] = []
  const made: Execution[] = []
  for await (const execution of executions) {
    const { result, seconds } = execution
    const { text, searched } = await wholeOutput(result)
    const found = await inSlices(readRunOutput(text, goal && keysOf(goal)))
    const numbers = numbersOfRun(found, seconds, goal)
    runs.push(numbers)
    made.push(execution)
    const crash = whyCrashed(execution, countsFailedTests(found, goal))
    const fault = crash ?? whyUnmeasured(found, goal, searched) ?? whyIncomparable(runs, goal)
    if (fault) {
      const failure = repeat > 1 ? `${fault}, in run ${runs.length} of ${repeat}` : fault
      return { runs: [numbers], failure, shown: result, made }
    }
    if (runs.length === repeat) return { runs, shown: made[medianRun(runs, goal)]?.result ?? result, made }
  }
  throw new Error(`Only ${runs.length} of ${repeat} runs were made.`)
}

function whyCrashed({ result: { exit, timedOut }, seconds }: Execution, mayFail: boolean): string | undefined {
  if (timedOut) return `it timed out after ${duration(seconds * 1000)} (timeout sets that, in ms)`
  if (exit === null) return "it was stopped before its end"
  return exit === 0 || (mayFail && exit < SHELL_EXITS) ? undefined : `it exited with ${exit}`
}

/** `searched` says which part of the output that is. */
async function wholeOutput({
  output,
  truncated,
  outputFile,
}: CommandResult): Promise<{ text: string; searched: string }> {
  const end = truncated && outputFile && (await readEnd(outputFile, MOST_MEGABYTES * 2 ** 20).catch(() => undefined))
  if (!end) return { text: output, searched: truncated ? "the end of the output" : "the output" }
  if (!end.truncated) return { text: end.text, searched: "the output" }
  // Its first line has lost its start.
  return {
    text: end.text.replace(/^.*/, ""),
    searched: `only the output's last ${MOST_MEGABYTES} MB are read, and that part`,
  }
}
