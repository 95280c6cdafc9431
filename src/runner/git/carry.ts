// The files that a worktree gets from the person's checkout: OpenCode's own, so that a worker has the same rules,
// plugins, agents and instructions; and the ignored ones that `.worktreeinclude` names.
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { basename, dirname, join, posix } from "node:path"
import { type Node, parseTree } from "jsonc-parser"
import { joinRecords, splitRecords } from "../../common/code/files.ts"
import { namesIn } from "../../common/files.ts"
import { askGit, git } from "../../common/git.ts"
import type { Project } from "../../common/project.ts"

const HOST_FILE =
  /(?:^|\/)(?:opencode\.jsonc?|(?:AGENTS|CLAUDE|CONTEXT)\.md|\.opencode\/.*|\.(?:claude|agents)\/(?:skills\/.*)?)$/
/** Logbook's journals, and what other tools keep beside their skills. */
const NOT_HOST_FILE = /(?:^|\/)(?:\.opencode\/(?:research|worktrees)|\.(?:claude|agents)\/(?!skills(?:\/|$)).+)(?:\/|$)/
/** The parts of a config that may name other files. */
const NAMING_KEYS = ["instructions", "plugins", "plugin", "skills"]

export interface Uncommitted {
  /** OpenCode's files that differ from `base`'s, or are gone. A folder of installed packages counts as one. */
  carried: string[]
  /** The other files that differ from HEAD. A worker does not see those changes. */
  leftOut: string[]
}

/** `base` is the commit that the run's branch parts from. */
export async function readUncommitted({ worktree, subfolder }: Project, base: string): Promise<Uncommitted> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"]
  const [listing, committedSince] = await Promise.all([
    git(worktree, status),
    git(worktree, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, "HEAD", "--"]),
  ])
  const entries = splitRecords(listing).map((line) => ({ path: line.slice(3), isIgnored: line.startsWith("!!") }))
  const differing = [...entries.map(({ path }) => path), ...splitRecords(committedSince)]
  const named = await namedInConfigs(worktree, subfolder)
  const isNamed = (path: string) =>
    differing.some((each) => each === path || (each.endsWith("/") && path.startsWith(each)))
  const wanted = [...differing.filter((path) => HOST_FILE.test(path)), ...named.filter(isNamed)]
  const carried = new Set(wanted.flatMap((path) => filesAt(worktree, path.replace(/\/$/, ""))))
  const leftOut = entries.filter(({ path, isIgnored }) => !isIgnored && !carried.has(path) && !NOT_HOST_FILE.test(path))
  return { carried: [...carried], leftOut: leftOut.map(({ path }) => path) }
}

/** Whether a worktree at `commit` may have other rules or plugins than the checkout, as a job has changed their files. */
export async function hasOtherConfig(checkout: string, commit: string, planFile: string): Promise<boolean> {
  const configs = ["opencode.json", "opencode.jsonc", ".opencode/**"].map((name) => `:(glob)**/${name}`)
  const paths = [...configs, `:(exclude,literal)${planFile}`]
  return (await git(checkout, ["diff-tree", "-r", "--name-only", "HEAD", commit, "--", ...paths])) !== ""
}

/** Makes the file in `to` what it is in `from`, and gives its digest. One that is the same is not touched. */
export function carryFile(from: string, to: string, path: string): string {
  const [source, target] = [join(from, path), join(to, path)]
  const digest = fileDigest(source)
  if (digest === fileDigest(target)) return digest
  fs.rmSync(target, { recursive: true, force: true })
  if (!fs.existsSync(source)) return digest
  fs.mkdirSync(dirname(target), { recursive: true })
  if (fs.statSync(source).isDirectory()) fs.symlinkSync(source, target, "junction")
  else fs.copyFileSync(source, target)
  return digest
}

/** Empty where there is no such file. */
export function fileDigest(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) return stats ? "folder" : ""
  return createHash("sha256").update(fs.readFileSync(file)).digest("hex")
}

export async function copyIncluded(from: string, to: string): Promise<void> {
  if (!fs.existsSync(join(from, ".worktreeinclude"))) return
  const listing = await git(from, ["ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"])
  const ignored = await askGit(from, ["check-ignore", "-z", "--stdin"], { input: joinRecords(splitRecords(listing)) })
  for (const path of splitRecords(ignored ?? ""))
    await fs.promises.cp(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true })
}

function filesAt(worktree: string, path: string): string[] {
  if (NOT_HOST_FILE.test(path)) return []
  const isFolder = fs.statSync(join(worktree, path), { throwIfNoEntry: false })?.isDirectory()
  if (!isFolder || basename(path) === "node_modules") return [path]
  return namesIn(join(worktree, path)).flatMap((name) => (name === ".git" ? [] : filesAt(worktree, `${path}/${name}`)))
}

/** The checkout's files that the configs in it name, as an instruction, a plugin, a skill or `{file:…}`. */
async function namedInConfigs(worktree: string, subfolder: string): Promise<string[]> {
  const steps = subfolder.split(/[\\/]/).filter(Boolean)
  const folders = ["", ...steps.map((_, index) => steps.slice(0, index + 1).join("/"))]
  const patterns = folders.flatMap((folder) =>
    [folder, posix.join(folder, ".opencode")].flatMap((holder) => {
      const names = ["opencode.json", "opencode.jsonc"].flatMap((name) => namesInConfig(join(worktree, holder, name)))
      return names.flatMap((name) => [posix.join(holder, name), posix.join(folder, name)])
    }),
  )
  const inside = [...new Set(patterns)].filter((pattern) => pattern !== "." && !pattern.startsWith(".."))
  if (inside.length === 0) return []
  const globs = inside.map((pattern) => `:(glob)${pattern}`)
  const found = await git(worktree, ["ls-files", "-z", "--cached", "--others", "--", ...globs])
  return splitRecords(found).filter((path) => !path.includes("node_modules/"))
}

function namesInConfig(file: string): string[] {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return []
  const text = fs.readFileSync(file, "utf8")
  const naming = parseTree(text)?.children?.filter(({ children }) => NAMING_KEYS.includes(children?.[0]?.value)) ?? []
  const inText = Array.from(text.matchAll(/\{file:([^}]+)\}/g), ([, name = ""]) => name)
  return [...naming.flatMap(textsIn), ...inText].filter((name) => /^[^/~]/.test(name) && !name.includes(":"))
}

/** The entries of a property's list, and the `package` of each that is an object. */
function textsIn({ children }: Node): string[] {
  return (children?.[1]?.children ?? []).flatMap((entry) => {
    const isPackage = ({ children }: Node) => children?.[0]?.value === "package"
    const value = entry.value ?? entry.children?.find(isPackage)?.children?.[1]?.value ?? entry.children?.[0]?.value
    return typeof value === "string" ? value : []
  })
}
