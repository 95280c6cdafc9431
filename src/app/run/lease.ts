// One runner has a plan at a time. Its lease also says which branch the plan's latest run has.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Refusal } from "../../common/errors.ts"
import { lockFile } from "../../common/lock.ts"
import { shellWord } from "../../common/shell-word.ts"
import { runFolder } from "../../runner/log.ts"
import { isAlive, ownIdentity, type ProcessIdentity } from "../../sessions/presence/process.ts"
import type { Session } from "../../sessions/session.ts"

interface Lease {
  /** Missing until a run has begun. */
  branch?: string
  runner?: ProcessIdentity
}

/** `folder` is the plan's `runFolder`. A runner that cannot be seen from here is taken to live. */
export function readLease(folder: string): Lease {
  const { branch, runner } = readStored(folder)
  return { branch, runner: runner && isAlive(runner) !== false ? runner : undefined }
}

function readStored(folder: string): Lease {
  try {
    return JSON.parse(readFileSync(leaseFile(folder), "utf8"))
  } catch {
    return {}
  }
}

export function refuseSecondRunner(folder: string, name: string): void {
  const { runner } = readLease(folder)
  if (runner) throw new Refusal(`Process ${runner.pid} is running ${name}. To end it: logbook stop ${shellWord(name)}`)
}

export async function takeLease(folder: string, name: string): Promise<void> {
  using lock = await lockFile(leaseFile(folder))
  refuseSecondRunner(folder, name)
  await lock.replace(JSON.stringify({ ...readLease(folder), runner: ownIdentity() }))
}

export async function updateLease(folder: string, changes: Lease): Promise<void> {
  using lock = await lockFile(leaseFile(folder))
  await lock.replace(JSON.stringify({ ...readLease(folder), ...changes }))
}

function leaseFile(folder: string): string {
  return join(folder, "runner.json")
}

/** The process that last ran this worker's run, if it was killed. */
export function deadRunnerOf({ project, run }: Session): ProcessIdentity | undefined {
  const { runner } = run ? readStored(runFolder(project, run.file)) : {}
  return runner && isAlive(runner) === false ? runner : undefined
}
