// The panel's keys that bring tasks from elsewhere: from a Markdown file, or from another session.
import { homedir } from "node:os"
import { resolve } from "node:path"
import { plain } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { progress } from "../../plan/model/progress.ts"
import type { Screen } from "../kit/screen.ts"
import type { PlanEditor } from "./editor.ts"

const SESSIONS_OFFERED = 30
/** Choices that no absolute path can be. */
const [ANOTHER, LET_GO] = ["another", "let go"]

export async function askAndImport(screen: Screen, editor: PlanEditor): Promise<void> {
  const { sessionID, directory } = placeOf(screen, editor)
  const file = await askForFile(screen, "Import a Markdown checklist", directory)
  if (!file) return
  // It is read here, since the server may run on another machine.
  const { readChecklist } = await import("../../app/plans/import.ts")
  const { warning, ...imported } = await readChecklist(file)
  tellAdded(screen, await editor.add(() => screen.views.importTasks({ sessionID, ...imported })), warning)
}

export async function openFile(screen: Screen, editor: PlanEditor): Promise<void> {
  const place = placeOf(screen, editor)
  const { files } = await screen.views.likelyFiles(place)
  const current = editor.stored()?.file
  const options = [
    ...files.map(({ path, file, open }) => ({ value: file, title: plain(path), footer: `${open} open` })),
    { value: ANOTHER, title: "Another file…" },
    ...(current ? [{ value: LET_GO, title: `Let go of ${plain(current)}` }] : []),
  ]
  const title = editor.tasks().length > 0 ? "Replace the plan with a file" : "Make a file the plan"
  const chosen = options.length > 1 ? await screen.choose({ title, options }) : ANOTHER
  if (chosen === LET_GO) return void (await editor.edit({ tasks: [] }))
  const file = chosen === ANOTHER ? await askForFile(screen, title, place.directory) : chosen
  if (file) await editor.add(() => screen.views.openFile({ ...place, file }))
}

export async function carryOver(screen: Screen, editor: PlanEditor): Promise<void> {
  const place = placeOf(screen, editor)
  const { sessionID } = place
  const others = (await screen.projectSessions(sessionID, SESSIONS_OFFERED)).filter(({ id }) => id !== sessionID)
  const plans = await Promise.all(others.map(({ id }) => screen.views.plan({ sessionID: id })))
  const options = others.flatMap(({ id, title }, index) => {
    const { open } = progress(plans[index]?.tasks ?? [])
    return open ? { value: id, title: plain(title), footer: `${open} open` } : []
  })
  if (options.length === 0)
    return screen.toast({ variant: "info", message: "No recent session of this project has open tasks." })
  const from = await screen.choose({ title: "Carry open tasks over from", options })
  const title = screen.session(sessionID)?.title ?? sessionID
  if (from) tellAdded(screen, await editor.add(() => screen.views.carryOver({ ...place, from, title })))
}

/** An absolute path. What is typed may be in quotes, or start with `~`. */
async function askForFile(screen: Screen, title: string, directory: string): Promise<string | undefined> {
  const typed = (await screen.ask({ title, placeholder: "TODO.md" }))?.trim()
  return typed && resolve(directory, typed.replace(/^(["'])(.*)\1$/, "$2").replace(/^~(?=[/\\])/, homedir))
}

function placeOf(screen: Screen, { sessionID }: PlanEditor): { sessionID: string; directory: string } {
  return { sessionID, directory: screen.session(sessionID)?.directory ?? process.cwd() }
}

function tellAdded(screen: Screen, added: number, warning = ""): void {
  const message = plain(`Added ${count(Math.max(0, added), "task")}. ${warning}`)
  screen.toast({ variant: warning ? "warning" : "success", message })
}
