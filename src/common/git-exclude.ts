import { appendFile, mkdir } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { askGit } from "./git.ts"
import { projectOf } from "./project.ts"

/** Makes this clone's git ignore every file of that name, unless the file is tracked or ignored already. */
export async function excludeFromGit(file: string): Promise<void> {
  const [folder, name] = [dirname(file), basename(file)]
  const { git } = projectOf(folder)
  if (!git || !(await askGit(folder, ["ls-files", "--others", "--exclude-standard", "--", name]))) return
  await mkdir(join(git.shared, "info"), { recursive: true })
  await appendFile(join(git.shared, "info", "exclude"), `\n${name}\n`)
}
