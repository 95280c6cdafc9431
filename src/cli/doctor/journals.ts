// Are the project's research journals safe from git, and few enough to be read?
import { accessSync, constants, existsSync } from "node:fs"
import { messageOf } from "../../common/errors.ts"
import { type Project, projectOf } from "../../common/project.ts"
import { atOnce } from "../../common/slices.ts"
import { count } from "../../common/words.ts"
import { gatherJournals, linkedWorktrees } from "../../research/journal/gather.ts"
import { listJournals } from "../../research/journal/listing.ts"
import { journalFolder, journalFolders, notebookDirectory } from "../../research/journal/paths.ts"
import { LARGEST, LARGEST_TEXT } from "../../research/notebook/live.ts"
import { type Finding, findingsOf } from "./finding.ts"

export async function checkJournals(directory: string): Promise<Finding[]> {
  const project = projectOf(directory)
  return [...(await saveFromWorktrees(project)), checkSpares(project), ...checkSize(project)]
}

function checkSpares(project: Project): Finding {
  const { ok, warning } = findingsOf("undo")
  const folder = journalFolder(notebookDirectory(project))
  if (!existsSync(folder)) return ok(`There are no journals in ${folder} yet.`)
  try {
    if (project.git) accessSync(project.git.shared, constants.W_OK)
    return ok(`Logbook keeps the journals in ${folder} safe from /undo and git.`)
  } catch {
    return warning(`The journals in ${folder} can have no spares.`, `Make ${project.git?.shared} writable.`)
  }
}

async function saveFromWorktrees(project: Project): Promise<Finding[]> {
  const { ok, warning } = findingsOf("worktrees")
  const findings: Finding[] = []
  for (const worktree of linkedWorktrees(project)) {
    try {
      const moved = await gatherJournals(project, worktree)
      if (moved > 0) findings.push(ok(`Moved ${count(moved, "journal")} from ${worktree} to the main checkout.`))
    } catch (error) {
      findings.push(warning(`The journals in ${worktree} cannot be moved to the main checkout.`, messageOf(error)))
    }
  }
  return findings
}

function checkSize(project: Project): Finding[] {
  const folders = journalFolders(project)
  if (atOnce(listJournals(folders, LARGEST))) return []
  const advice = `Move old journals from ${folders[0]} into a subfolder of it.`
  return [
    findingsOf("journals").warning(`The journals are over ${LARGEST_TEXT}, so the plugin does not read them.`, advice),
  ]
}
