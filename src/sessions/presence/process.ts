// Tells whether a process still lives, even after its id has gone to another one.
import { execFileSync } from "node:child_process"
import { readFileSync, readlinkSync } from "node:fs"
import { hostname } from "node:os"
import { errorCode } from "../../common/errors.ts"

export interface ProcessIdentity {
  pid: number
  /** When it started, in the system's own terms. Left out where the system does not tell. */
  started?: string
  /** On Linux, the machine and process namespace in which `pid` is valid. */
  scope?: string
}

let own: ProcessIdentity | undefined

export function ownIdentity(): ProcessIdentity {
  own ??= { pid: process.pid, started: startOf(process.pid), scope: ownScope() }
  return own
}

/** Undefined for a process that cannot be seen from here, such as one in a container. */
export function isAlive({ pid, started, scope }: ProcessIdentity): boolean | undefined {
  if (scope !== ownIdentity().scope) return undefined
  try {
    process.kill(pid, 0)
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false
  }
  return started === undefined || started === startOf(pid)
}

function startOf(pid: number): string | undefined {
  try {
    if (process.platform === "win32") return undefined
    const [state = "", start] = process.platform === "linux" ? fromProc(pid) : fromPs(pid)
    return /^[ZX]/.test(state) ? undefined : start // A killed process is a zombie until its parent asks after it.
  } catch {
    return undefined
  }
}

function fromProc(pid: number): (string | undefined)[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8")
  const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()
  return [afterName[0], `${boot}:${afterName[19]}`]
}

function fromPs(pid: number): (string | undefined)[] {
  const env = { LC_ALL: "C", TZ: "UTC" }
  const line = execFileSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" })
  const [state, ...start] = line.trim().split(/\s+/)
  return [state, start.join(" ")]
}

function ownScope(): string | undefined {
  try {
    return `${hostname()} ${readlinkSync("/proc/self/ns/pid")}`
  } catch {
    return undefined
  }
}
