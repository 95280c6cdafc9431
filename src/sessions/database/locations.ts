// Where OpenCode keeps its databases.
import { readdirSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { errorCode } from "../../common/errors.ts"
import { homeFolder } from "../../common/files.ts"

const NAME = "opencode.db"
const CHANNEL_NAME = /^opencode-[^/]+\.db$/

/** Where to look for sessions. `cwd` and `env` default to those of this process. */
export interface Where {
  /** Projects whose old `.opencode/opencode.db` to read, besides that of `cwd`. */
  projects?: readonly string[]
  cwd?: string
  env?: NodeJS.ProcessEnv
}

/** A folder in which OpenCode may keep a database. */
export interface DatabaseLocation {
  /** The database that is expected here. */
  file: string
  /** Whether other release channels keep theirs beside it. */
  channels?: boolean
}

export function mainDatabase(env: NodeJS.ProcessEnv = process.env, platform = process.platform): string {
  const data = env.XDG_DATA_HOME || join(homeFolder(env, platform), ".local", "share")
  return resolve(data, "opencode", env.OPENCODE_DB || NAME)
}

export function projectDatabase(directory: string): string {
  return join(directory, ".opencode", NAME)
}

export function places({ projects = [], cwd = ".", env = process.env }: Where): DatabaseLocation[] {
  const old = [".", ...projects].map((project) => ({ file: projectDatabase(resolve(cwd, project)) }))
  return [{ file: mainDatabase(env), channels: !env.OPENCODE_DB }, ...old]
}

export function isDatabaseName({ file, channels }: DatabaseLocation, name: string): boolean {
  return name === basename(file) || (channels === true && CHANNEL_NAME.test(name))
}

/** The databases that exist, or that may exist behind a folder that cannot be entered. */
export function databaseFiles(where: Where): string[] {
  const files = places(where).flatMap((place) => [place.file, ...(place.channels ? channelFiles(place) : [])])
  return [...new Set(files)].filter(mayExist)
}

function channelFiles(place: DatabaseLocation): string[] {
  const folder = dirname(place.file)
  try {
    return readdirSync(folder).flatMap((name) => (isDatabaseName(place, name) ? join(folder, name) : []))
  } catch {
    return [] // Opening the main file names the cause, if there is one.
  }
}

function mayExist(file: string): boolean {
  try {
    return Boolean(statSync(file))
  } catch (error) {
    return errorCode(error) !== "ENOENT" && errorCode(error) !== "ENOTDIR"
  }
}
