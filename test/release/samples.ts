// Lays what release 0.1 stored over a session that has had the same conversation. A host's database cannot be a
// sample, so the conversation is had again, and the samples' ids and times are changed to those of the new telling.
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { ROOT, write } from "../harness/home.ts"

export const sample = (version, name) =>
  readFileSync(join(ROOT, `test/samples/release-0.1/opencode-${version}`, name), "utf8")

/** Where the release keeps each of a session's files, by the name of its sample. */
export function storedFiles({ home, project }, sessionID) {
  const plan = home.planFile(sessionID)
  return {
    "plan.json": plan,
    "history.jsonl": plan.replace(/json$/, "history.jsonl"),
    "context.jsonl": plan.replace(/json$/, "context.jsonl"),
    "journal.jsonl": join(project, ".opencode/research", `${sessionID}.jsonl`),
    "presence.json": join(home.env.XDG_STATE_HOME, "opencode-logbook", `${sessionID}.json`),
  }
}

/** A sample as the release would have written it in the telling that has these landmarks. */
export function retold(version, name, now) {
  return retell(sample(version, name), [JSON.parse(sample(version, "landmarks.json"))], [now])
}

/** Moves a text from one telling to another. Each is the landmarks of its sessions, which followed one another. */
export function retell(text, recorded, told) {
  const [then, now] = [recorded, told].map((sessions) => ({ messages: sessions.flatMap(({ messages }) => messages) }))
  const idsOf = ({ sessionID, messages, calls }) => [sessionID, ...messages.map(({ id }) => id), ...calls]
  const [oldIDs, newIDs] = [recorded.flatMap(idsOf), told.flatMap(idsOf)]
  if (oldIDs.length !== newIDs.length) throw new Error("The conversation differs from the one that was recorded.")

  // A time keeps its place between two messages.
  function moved(time) {
    const index = Math.max(
      0,
      then.messages.findLastIndex(({ at }) => at <= time),
    )
    const nextMessage = now.messages[index + 1]?.at ?? Date.now()
    return Math.min(now.messages[index].at + time - then.messages[index].at, nextMessage - 1)
  }
  return text
    .replace(/\b(?:ses|msg|call)_\w+/g, (id) => newIDs[oldIDs.indexOf(id)] ?? id)
    .replace(/(?<="(?:at|since|created)": ?)\d{13}/g, (time) => String(moved(Number(time))))
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => new Date(moved(Date.parse(time))).toISOString())
}

/** Replaces all that is stored beside a session's plan with these samples. The host must be stopped. */
export function layOver(host, landmarks, names) {
  const files = storedFiles(host, landmarks.sessionID)
  const folder = dirname(files["plan.json"])
  for (const name of readdirSync(folder)) {
    if (name.startsWith(landmarks.sessionID)) rmSync(join(folder, name), { recursive: true })
  }
  for (const name of names) write(files[name], retold(host.version, name, landmarks))
}
