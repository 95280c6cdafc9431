// The files of a worktree that look like plans, for a person to choose from.
import { readdir, readFile, stat } from "node:fs/promises"
import { join } from "node:path"
import { decodeText } from "../../../common/encoding.ts"
import { git } from "../../../common/git.ts"
import { projectOf } from "../../../common/project.ts"

const MOST_READ = 300
const MOST_OFFERED = 30
const PLAN_NAME = /task|plan|todo|roadmap|checklist/i
const OPEN_BOX = /^[-*+\d.) \t]{0,40}(?:\[(?: |pending|in_progress)\]|☐|status: (?:pending|in_progress))/gm

export interface LikelyFile {
  /** From the top of the worktree. */
  path: string
  file: string
  /** Roughly: only its lines are looked at. */
  open: number
}

/** Markdown files with open boxes: those named like a plan first, and then the latest. */
export async function likelyFiles(directory: string): Promise<LikelyFile[]> {
  const { worktree } = projectOf(directory)
  const listed = await git(worktree, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]).then(
    (output) => output.split("\0"),
    () => readdir(worktree),
  )
  const byName = (a: string, b: string) => Number(PLAN_NAME.test(b)) - Number(PLAN_NAME.test(a))
  const paths = [...new Set(listed)].filter((path) => path.endsWith(".md") && !/template/i.test(path))
  const found: (LikelyFile & { saved: number })[] = []
  for (const path of paths.sort(byName).slice(0, MOST_READ)) {
    const file = join(worktree, path)
    const stats = await stat(file).catch(() => undefined)
    if (!stats?.isFile() || stats.size > 2 ** 20) continue
    const open = (
      await readFile(file)
        .then(decodeText)
        .catch(() => "")
    ).match(OPEN_BOX)?.length
    if (open) found.push({ path, file, open, saved: stats.mtimeMs })
  }
  found.sort((a, b) => byName(a.path, b.path) || b.saved - a.saved)
  return found.slice(0, MOST_OFFERED).map(({ saved: _, ...likely }) => likely)
}
