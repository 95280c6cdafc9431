// The configs that OpenCode reads in a directory, and how Logbook comes to be listed in them once.
import { existsSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import type { ConfigListing, Key } from "../../app/config/listings.ts"
import { configPaths, type Major } from "../../app/config/paths.ts"
import { INHERIT } from "../../app/notify/setting.ts"
import { groupBy } from "../../common/group-by.ts"
import { projectOf } from "../../common/project.ts"
import { ConfigFile, type WrittenOptions } from "./config-file.ts"
import { pluginFolder } from "./plugin-folder.ts"

/** A config is for all projects, for this project, or for a folder above it. */
export type Scope = "global" | "project" | "above"
export type Half = "server" | "terminal"

export interface Entry extends ConfigListing {
  file: ConfigFile
  scope: Scope
}

export class Configs {
  private readonly opened = new Map<string, ConfigFile>()
  private readonly root: string

  /** `majors` are the versions of OpenCode that are to read the result. */
  constructor(
    private readonly majors: readonly Major[],
    private readonly directory: string,
  ) {
    this.root = projectOf(directory).worktree
  }

  /** Logbook's entries. The options of the last one apply, and no others. */
  entries(half: Half, scope?: Scope): Entry[] {
    return this.paths(half, scope).flatMap((path) => {
      const file = this.open(path)
      return file.entries().map((listing) => ({ ...listing, file, scope: this.scopeOf(path, half) }))
    })
  }

  /** Makes every entry name our folder, and leaves one where there were several for the same projects. */
  takeOver(): void {
    const ofServer = groupBy(this.entries("server"), ({ scope, source }) => (scope === "global" ? "" : ownerOf(source)))
    for (const entries of ofServer.values()) this.merge("server", entries)
    for (const entries of groupBy(this.entries("terminal"), ({ source }) => source).values())
      this.merge("terminal", entries)
  }

  /**
   * Gives the project an entry of its own. That replaces the options which held so far, so they are copied. `notify` may
   * hold a secret, and a project's config is often committed, so that one is inherited.
   */
  addForProject(): void {
    const above = this.entries("server").at(-1)
    const options = above?.file.optionsOf(above) ?? {}
    // OpenCode would take another spec for a second plugin, and drop it with its options.
    const same = above && above.spec !== pluginFolder() ? above.spec : undefined
    this.add("server", "project", { ...options, ...(options.notify && { notify: JSON.stringify(INHERIT) }) }, same)
  }

  /** OpenCode 1 loads the terminal's half only from a tui.json. */
  listSidebar(scope: Scope): void {
    const listed = this.entries("terminal").filter((entry) => entry.scope === "global" || scope !== "global")
    if (!listed.some(({ key, source }) => key === "plugin" && this.isReadByAll("terminal", source)))
      this.add("terminal", scope)
  }

  /** Adds an entry: to the config that has the other plugins, or else to the usual one. */
  add(half: Half, scope: Scope, options: WrittenOptions = {}, spec = ownSpec(scope)): void {
    const existing = this.paths(half, scope).filter((path) => existsSync(path) && this.isReadByAll(half, path))
    const folder = scope === "global" ? configPaths(this.majors.includes(2) ? 2 : 1, this.directory).global : this.root
    const usual = join(folder, half === "server" ? "opencode.json" : "tui.json")
    const own = existing.filter((path) => scope !== "global" || dirname(path) === folder)
    const withList = (key: Key) => own.findLast((path) => this.open(path).has(key))
    const file = this.open(withList("plugin") ?? withList("plugins") ?? own.at(-1) ?? usual)
    const place = file.add(this.keyFor(file), spec)
    for (const [name, source] of Object.entries(options)) file.setOption(place, [name], source)
  }

  remove(entries: readonly Entry[]): void {
    for (const entry of entries.toReversed()) entry.file.remove(entry)
  }

  /** Gives the files that changed. Those that list Logbook come first, so that no option is lost to a kill. */
  async save(): Promise<string[]> {
    const files = [...this.opened.values()].sort((a, b) => b.entries().length - a.entries().length)
    const changed: string[] = []
    for (const file of files) if (await file.save()) changed.push(file.path)
    return changed
  }

  private merge(half: Half, entries: readonly Entry[]): void {
    const usable = entries.filter(({ key, source }) => this.isUsable(half, key, source))
    const options: WrittenOptions = Object.assign({}, ...entries.map((entry) => entry.file.optionsOf(entry)))
    // Both versions read the key `plugin`, so that entry serves whoever the others served.
    const kept = usable.findLast(({ key }) => key === "plugin") ?? usable.at(-1)
    if (kept) {
      if (kept.spec !== pluginFolder()) kept.file.setSpec(kept, ownSpec(kept.scope))
      for (const [name, source] of Object.entries(options)) kept.file.setOption(kept, [name], source)
    }
    this.remove(entries.filter((entry) => entry !== kept))
    if (!kept && entries[0]) this.add(half, entries[0].scope, options)
  }

  private isUsable(half: Half, key: Key, path: string): boolean {
    return half === "terminal"
      ? key === "plugin" || path.endsWith("cli.json")
      : this.isReadByAll(half, path) && (key === "plugin" || !this.majors.includes(1))
  }

  /** Only OpenCode 1 needs the terminal's half listed. */
  private isReadByAll(half: Half, path: string): boolean {
    const readers: readonly Major[] = half === "terminal" ? [1] : this.majors
    return readers.every((major) => configPaths(major, this.directory)[half].includes(path))
  }

  private keyFor(file: ConfigFile): Key {
    return this.majors.includes(1) || (file.has("plugin") && !file.has("plugins")) ? "plugin" : "plugins"
  }

  private paths(half: Half, scope?: Scope): string[] {
    return this.pathsWith(process.env, half).filter((path) => !scope || this.scopeOf(path, half) === scope)
  }

  /** The terminal's configs of both versions count, since one entry of the server's may serve both. */
  private pathsWith(env: NodeJS.ProcessEnv, half: Half): string[] {
    const readers: readonly Major[] = half === "terminal" ? [2, 1] : this.majors
    return [...new Set(readers.flatMap((major) => configPaths(major, this.directory, env)[half]))]
  }

  private scopeOf(path: string, half: Half): Scope {
    if (this.pathsWith({ ...process.env, OPENCODE_DISABLE_PROJECT_CONFIG: "1" }, half).includes(path)) return "global"
    return path.startsWith(join(this.root, sep)) ? "project" : "above"
  }

  private open(path: string): ConfigFile {
    const file = this.opened.get(path) ?? new ConfigFile(path)
    this.opened.set(path, file)
    return file
  }
}

/** The folder that a project's config belongs to. */
function ownerOf(config: string): string {
  return dirname(config).replace(/[\\/]\.opencode$/, "")
}

/** A project's config is often committed, so it names the folder in a way that holds on a colleague's machine too. */
function ownSpec(scope: Scope): string {
  const [folder, home] = [pluginFolder(), process.env.HOME]
  return scope !== "global" && home && folder.startsWith(`${home}/`) ? `{env:HOME}${folder.slice(home.length)}` : folder
}
