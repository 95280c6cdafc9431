// Some paths below a folder, read and replaced byte for byte. No symbolic link is ever followed.
import type { Stats } from "node:fs"
import * as fs from "node:fs/promises"
import { posix, sep } from "node:path"
import { foldersOf, type RawPath, toRaw } from "./files.ts"

export class FileTree {
  constructor(readonly top: string) {}

  /** Undefined unless a file or a link is at the path itself. */
  async fileAt(path: RawPath): Promise<Stats | undefined> {
    const stats = (await this.blockerOf(path)) === undefined ? await this.lstat(path) : undefined
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined
  }

  /** Whether both folders have the same at the path, which may be nothing. */
  async agreesWith(other: FileTree, path: RawPath): Promise<boolean> {
    const [own, others] = await Promise.all([this.fileAt(path), other.fileAt(path)])
    if (!own || !others) return own === others
    if (own.size !== others.size || own.mode !== others.mode) return false
    const read = ({ top }: FileTree) =>
      own.isSymbolicLink() ? fs.readlink(at(top, path), "buffer") : fs.readFile(at(top, path))
    return (await read(this)).equals(await read(other))
  }

  /** Copies those of the paths that `source` has. */
  async copyFrom(source: FileTree, paths: readonly RawPath[]): Promise<void> {
    for (const path of paths) {
      const stats = await source.fileAt(path)
      if (!stats) continue
      const [from, to] = [at(source.top, path), at(this.top, path)]
      await fs.mkdir(at(this.top, posix.dirname(path)), { recursive: true })
      await this.clear(path)
      if (stats.isSymbolicLink()) await fs.symlink(await fs.readlink(from, "buffer"), to)
      else await fs.copyFile(from, to, fs.constants.COPYFILE_FICLONE)
    }
  }

  /** Makes the paths what they are in `source`, and removes the folders that this empties. */
  async replaceFrom(source: FileTree, paths: readonly RawPath[]): Promise<void> {
    const gone: RawPath[] = []
    for (const path of paths) if (!(await source.fileAt(path)) && (await this.fileAt(path))) gone.push(path)
    for (const path of gone) await fs.unlink(at(this.top, path))
    await this.copyFrom(source, paths)
    const here = toRaw(process.cwd() + sep)
    const emptied = [...new Set(gone.flatMap(foldersOf))].filter((folder) => toRaw(this.top + sep) + folder !== here)
    for (const folder of emptied.sort().reverse()) await fs.rmdir(at(this.top, folder)).catch(() => {})
  }

  /** What `replaceFrom` would have to destroy, apart from the paths themselves. */
  async obstacles(source: FileTree, paths: readonly RawPath[]): Promise<RawPath[]> {
    const found = new Set<RawPath>()
    for (const path of paths) {
      if (!(await source.fileAt(path))) continue
      const blocker = await this.blockerOf(path)
      for (const other of blocker === undefined ? await this.filesBelow(path) : [blocker]) found.add(other)
    }
    for (const path of paths) found.delete(path)
    return [...found]
  }

  /** A file or a link that stands where one of the path's folders would. */
  private async blockerOf(path: RawPath): Promise<RawPath | undefined> {
    for (const folder of foldersOf(path).map((each) => each.slice(0, -1))) {
      if ((await this.lstat(folder))?.isDirectory() === false) return folder
    }
    return undefined
  }

  private async filesBelow(path: RawPath): Promise<RawPath[]> {
    const stats = await this.lstat(path)
    if (!stats?.isDirectory()) return stats ? [path] : []
    return (await Promise.all((await this.list(path)).map((inner) => this.filesBelow(inner)))).flat()
  }

  /** Removes a file, or a folder that holds nothing but folders. */
  private async clear(path: RawPath, isInner = false): Promise<void> {
    const stats = await this.lstat(path)
    if (!stats?.isDirectory()) return stats && !isInner ? fs.unlink(at(this.top, path)) : undefined
    for (const inner of await this.list(path)) await this.clear(inner, true)
    await fs.rmdir(at(this.top, path))
  }

  private async list(folder: RawPath): Promise<RawPath[]> {
    return (await fs.readdir(at(this.top, folder), "latin1")).map((name) => `${folder}/${name}`)
  }

  private lstat(path: RawPath): Promise<Stats | undefined> {
    return fs.lstat(at(this.top, path)).catch(() => undefined)
  }
}

function at(top: string, path: RawPath): Buffer {
  return Buffer.from(toRaw(top + sep) + path, "latin1")
}
