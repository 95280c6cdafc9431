import { statSync } from "node:fs"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { type StoredSession, withCatalog } from "./database/catalog.ts"
import { databaseFiles, type Where } from "./database/locations.ts"
import { BINARIES, onPath, versionOf } from "./program.ts"

export interface Resume {
  command: string[]
  cwd: string
}

/** The command that opens a session, and where to run it. Throws the reason when there is none. */
export function resume(id: string, where: Where = {}): Resume {
  const { stored, exclusive } = withCatalog(databaseFiles(where), (catalog) => ({
    stored: catalog.get(id),
    exclusive: catalog.isExclusive(id),
  }))
  if (!stored) throw new Refusal(`OpenCode has no session ${quote(id)}. Run \`logbook\` to list the sessions.`)
  const { source, directory } = stored
  if (source === "legacy") {
    const advice = `Start that version in ${directory} and pick the session there`
    throw new Refusal(`Session ${id} is from the old Go OpenCode, which has no flag to resume one. ${advice}.`)
  }
  if (!isDirectory(directory)) {
    throw new Refusal(
      `The directory of session ${id}, ${directory}, no longer exists. Restore it to resume the session.`,
    )
  }
  return { command: [binaryFor(stored, exclusive, where.env), "--session", id], cwd: directory }
}

// The wrong version would not find the session, and OpenCode 2 would start an empty one under its id.
function binaryFor({ id, source }: StoredSession, exclusive: boolean, env?: NodeJS.ProcessEnv): string {
  const installed = BINARIES.filter((name) => onPath(name, env))
  if (!exclusive || installed.length === 0) return installed[0] ?? "opencode"
  const [own, other] = source === "v1" ? ["1", "2"] : ["2", "1"]
  const fitting = installed.find((name) => !versionOf(onPath(name, env) ?? name, env)?.startsWith(`${other}.`))
  if (fitting) return fitting
  throw new Refusal(
    `Only OpenCode ${own} has session ${id}, and PATH has only OpenCode ${other}. Put OpenCode ${own} on PATH.`,
  )
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}
