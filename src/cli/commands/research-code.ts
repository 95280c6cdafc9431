// `logbook research diff` and `logbook research restore`.
import { type Command, Option } from "commander"
import { makeBranchOfRun, patchOfRuns, restoreRun, undoRestoreOfRun } from "../../app/research/code.ts"
import { Refusal } from "../../common/errors.ts"
import { projectOf } from "../../common/project.ts"
import { spelledOut } from "../../common/unseen.ts"
import { baselineFor, experimentNamed } from "../../research/notebook/code.ts"
import type { Experiment, Notebook } from "../../research/notebook/notebook.ts"
import { commandLine, restoredLines, undoneLines } from "../../research/present/code.ts"
import { experimentJSON } from "../../research/present/export.ts"
import { titled } from "../../research/present/phrases.ts"
import { sideBySide } from "../../research/present/side-by-side.ts"
import { tableLines } from "../../research/present/table.ts"
import { examples } from "../options.ts"
import { columns, paint, print, printJSON, warn } from "../output.ts"
import { printPatch } from "../render/patch.ts"
import { type Filters, openNotebook, projectDirectory } from "../research-filters.ts"

const ID = "an experiment's id, such as E7, or best, or baseline"
/** A repository inside the worktree could not be restored. */
const INCOMPLETE = 1

type Flags = Filters & { json?: boolean; undo?: boolean; branch?: string }

export function addResearchDiff(research: Command): void {
  withSharedFlags(research.command("diff"))
    .description("compare two experiments: their numbers, and then their code")
    .argument("<id>", `${ID}; alone, it is compared with the baseline`)
    .argument("[other]", "the experiment to compare it with")
    .addHelpText("after", examples("logbook research diff best", "logbook research diff E3 E7"))
    .action(async (id: string, other: string | undefined, _, command: Command) => {
      const flags = command.optsWithGlobals<Flags>()
      const { cwd, notebook } = await openNotebook(flags, { masked: flags.json })
      const pair = pairNamed(notebook, id, other)
      const { patch, note } = await patchOfRuns(projectOf(cwd), notebook, pair)
      if (flags.json) {
        const [from, to] = pair.map(experimentJSON)
        return printJSON({ from, to, patch: patch.toString(), note })
      }
      const [heading = "", ...rows] = tableLines(sideBySide(notebook, pair), columns())
      print([paint("bold", heading), ...rows, "", ...(note ? [spelledOut(note)] : [])])
      if (!note) printPatch(patch)
    })
}

export function addResearchRestore(research: Command): void {
  withSharedFlags(research.command("restore"))
    .description("make the files those of an experiment; the present ones are kept")
    .argument("[id]", ID)
    .option("--undo", "go back to the files from before the latest restore")
    .addOption(new Option("--branch <name>", "make a branch of its code instead, and touch no file").conflicts("undo"))
    .addHelpText(
      "after",
      examples(
        "logbook research restore best",
        "logbook research restore --undo",
        "logbook research restore E7 --branch faster",
      ),
    )
    .action(async (id: string | undefined, _, command: Command) => {
      const flags = command.optsWithGlobals<Flags>()
      const report = (json: object, lines: string[]) => (flags.json ? printJSON(json) : print(lines.map(spelledOut)))
      if (flags.undo) {
        if (id !== undefined) throw new Refusal("--undo takes back the latest restore. Leave out the id.")
        const undone = await undoRestoreOfRun(projectOf(projectDirectory(flags.dir)))
        return report(undone, undoneLines(undone))
      }
      if (id === undefined) throw new Refusal(`Say what to restore: ${ID}. \`logbook research\` lists them.`)
      const { cwd, notebook } = await openNotebook(flags)
      const [project, experiment] = [projectOf(cwd), experimentNamed(notebook, id)]
      const run = { experiment: experiment.id, command: experiment.command ?? null }
      const { branch } = flags
      if (branch !== undefined) {
        const commit = await makeBranchOfRun(project, notebook, experiment, branch)
        const made = `Made the branch ${branch} with the code of ${titled(experiment)}. No file was changed.`
        return report({ ...run, branch, commit }, [made, ...commandLine(experiment)])
      }
      const restored = await restoreRun(project, notebook, experiment)
      report({ ...run, ...restored }, restoredLines(experiment, restored, "logbook research restore --undo"))
      if (restored.missing.length === 0) return
      warn("The restore is not complete. For a submodule, run `git submodule update --init` and try again.")
      process.exitCode = INCOMPLETE
    })
}

/** `research` has flags of the same names, and commander gives them to it. They are listed here for the help. */
function withSharedFlags(command: Command): Command {
  return command
    .option("--dir <dir>", "the checkout (default: the one you are in)")
    .option("--session <session>", "the session whose ids are meant")
    .option("--json", "print the result as JSON")
}

function pairNamed(notebook: Notebook, id: string, other: string | undefined): [Experiment, Experiment] {
  const named = experimentNamed(notebook, id)
  if (other !== undefined) return [named, experimentNamed(notebook, other)]
  const baseline = baselineFor(notebook, named)
  if (!baseline) throw new Refusal(`There is no baseline to compare ${titled(named)} with. Name a second experiment.`)
  return [baseline, named]
}
