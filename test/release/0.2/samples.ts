// Lays what release 0.2 stored over a home that has had the same conversations, as ../samples.ts does for 0.1.
import { Database } from "bun:sqlite"
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { ROOT, write } from "../../harness/home.ts"
import { retell } from "../samples.ts"

/** Stands for the scratch home in the samples. */
export const HOME = "/home/user"

/** Where the release keeps its files, by the samples' names for them. */
export function placesOf({ home, project }) {
  const plans = join(home.env.XDG_STATE_HOME, "opencode-tasks")
  const shared = createHash("sha256").update(`${project}\0PLAN.md`).digest("hex").slice(0, 32)
  return {
    folders: {
      plans,
      presence: join(home.env.XDG_STATE_HOME, "opencode-logbook"),
      journals: join(project, ".opencode/research"),
    },
    files: { "sharers.json": join(plans, "shared", `${shared}.json`), "PLAN.md": join(project, "PLAN.md") },
  }
}

/** Adds the numbers that OpenCode 2 sorts messages by, which its API does not give. */
export function withOrder(host, sessions) {
  if (host.version === 1) return sessions
  using database = new Database(host.home.database, { readonly: true })
  const query = database.query("select seq from session_message where id = ?")
  return sessions.map((session) => ({
    ...session,
    messages: session.messages.map((message) => ({ ...message, ...query.get(message.id) })),
  }))
}

/** The samples, as the release would have written them in the telling that has these landmarks. */
export function samplesFor(host, told) {
  const folder = join(ROOT, `test/samples/release-0.2/opencode-${host.version}`)
  const original = (name) => readFileSync(join(folder, name), "utf8")
  const recorded = JSON.parse(original("landmarks.json"))
  const order = new Map(told.flatMap(({ messages }) => messages.map(({ id, seq }) => [id, seq])))
  const move = (text) =>
    retell(text, recorded, told)
      .replaceAll(HOME, host.home.root)
      .replace(/("(msg_\w+)","seq":)(\d+)/g, (_, start, id, seq) => start + (order.get(id) ?? seq))
  const read = (name) => move(original(name))

  /** Returns the text of each file that it wrote, by path. The host must be stopped. */
  function layOver() {
    const { folders, files } = placesOf(host)
    const inFolders = Object.entries(folders).flatMap(([kind, place]) =>
      readdirSync(join(folder, kind)).map((name) => [join(kind, name), join(place, move(name))]),
    )
    const laid = [...Object.entries(files), ...inFolders].map(([name, file]) => [write(file, read(name)), read(name)])
    if (host.version === 2) {
      const input = original("snapshots.fast-export")
      execFileSync("git", ["fast-import", "--quiet"], { cwd: host.project, env: host.home.env, input })
    }
    return new Map(laid)
  }
  return { read, layOver }
}
