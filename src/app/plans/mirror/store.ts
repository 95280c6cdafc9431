// A plan's store that also keeps the plan and its Markdown file alike, if it has one. Whoever locks the plan finds it in
// line with the file, and each save goes to the file first: a crash in between leaves a tick that then flows back in.
import { messageOf, Refusal } from "../../../common/errors.ts"
import { type Lock, lockFile } from "../../../common/lock.ts"
import { diff } from "../../../plan/history/diff.ts"
import type { FileLink, Write } from "../../../plan/history/history.ts"
import { ownIDs } from "../../../plan/markdown/reading.ts"
import { type FileState, readMirror } from "../../../plan/mirror/disk.ts"
import { followFile, placedAsInFile, underOurIDs } from "../../../plan/mirror/follow.ts"
import { fileOf, isSameLink, linkOf } from "../../../plan/mirror/link.ts"
import { membersFile, readMembers } from "../../../plan/mirror/members.ts"
import { turnBoxes } from "../../../plan/mirror/undo.ts"
import { fileChange, writeBack } from "../../../plan/mirror/write-back.ts"
import { byID } from "../../../plan/model/task.ts"
import { readPlan } from "../../../plan/store/peek.ts"
import { type LockedPlan, type Plan, PlanStore } from "../../../plan/store/store.ts"
import { Claims } from "./claims.ts"
import { NeedsPermission } from "./permission.ts"

export type Author = Pick<Write, "by" | "call" | "place">

/** The plan as its file has it, and the write that would store that. */
interface Comparison {
  plan: Plan
  write?: Write
}

export class MirroringStore extends PlanStore {
  /** The file that the plan had when it was last used. */
  link: FileLink | undefined
  private state: FileState | undefined
  private readonly claims: Claims
  private shown = ""

  /** `title` gives the session's title, by which other sessions say who has a task. */
  constructor(
    sessionID: string,
    private readonly tell: (plan: Plan) => void = () => {},
    private readonly title?: () => Promise<string | undefined>,
  ) {
    super(sessionID, tell)
    this.claims = new Claims(sessionID)
  }

  override async open(): Promise<Plan> {
    const stored = await super.open()
    try {
      const { plan, write } = await this.compare(stored)
      const isMember = !this.link || readMembers(this.link).some(({ sessionID }) => sessionID === this.sessionID)
      if (!write && (isMember || plan.warning)) return this.show(plan)
      using locked = await this.lock()
      return this.show(locked.plan)
    } catch (error) {
      return { ...stored, warning: messageOf(error) }
    }
  }

  /** The plan as `open` would give it, though nothing is written. */
  async preview(): Promise<Plan> {
    let stored: Plan
    try {
      stored = this.peek()
    } catch (error) {
      // The plan is shown even while its history cannot be read.
      return { ...readPlan(this.sessionID), revision: 0, changes: [], warning: messageOf(error) }
    }
    return (await this.compare(stored)).plan
  }

  /** Without `mayEdit`, a save by the agent that would change the file throws `NeedsPermission`. */
  override lock(mayEdit = false): Promise<LockedPlan> {
    return this.lockBoth(mayEdit, true)
  }

  /** The host's undo restores the file too. That must not flow in first, as if a person had unticked the boxes. */
  override async write(revise: (plan: Plan) => Write | undefined): Promise<Plan> {
    using locked = await this.lockBoth(false, false)
    const write = revise(locked.plan)
    return await locked.save(write ?? { by: "outside", tasks: locked.plan.tasks })
  }

  /** Makes the file the plan, in place of the tasks that it had. `guard` sees those first, and may refuse. */
  async openFile(link: FileLink, author: Author, guard?: (plan: Plan) => void): Promise<{ before: Plan; after: Plan }> {
    const state = await readMirror(link)
    using own = await super.lock()
    using shared = await lockFile(membersFile(link))
    const before = own.plan
    let stored = before
    if (!isSameLink(linkOf(before.changes), link)) {
      guard?.(before)
      const empty = { tasks: [], changes: before.changes }
      const file = underOurIDs(state.document, empty)
      const { claims } = await this.claims.find(link, file.tasks, ownIDs(state.document), [])
      const tasks = followFile(file, empty, new Set(claims.keys()))
      stored = await own.save({
        ...author,
        tasks,
        replaced: [...byID(before.tasks).keys()],
        file: link,
        mirrored: true,
      })
    }
    await this.join(link, shared)
    return { before, after: this.show(await this.catchUp(own, stored)) }
  }

  private async lockBoth(mayEdit: boolean, catchesUp: boolean): Promise<LockedPlan> {
    const own = await super.lock()
    const link = linkOf(own.plan.changes)
    let shared: Lock | undefined
    const release = () => {
      shared?.[Symbol.dispose]()
      own[Symbol.dispose]()
    }
    try {
      shared = link && (await lockFile(membersFile(link)))
      if (link && shared) await this.join(link, shared)
      const plan = catchesUp ? await this.catchUp(own, own.plan) : own.plan
      const save = async (write: Write) => {
        const stored = await own.save(await this.carry(write, plan, link, mayEdit))
        return this.show(await this.catchUp(own, stored))
      }
      return { plan, save, [Symbol.dispose]: release }
    } catch (error) {
      release()
      throw error
    }
  }

  /** Writes to the file what it can hold of a change, and returns the change as it is to be stored. */
  private async carry(write: Write, plan: Plan, link: FileLink | undefined, mayEdit: boolean): Promise<Write> {
    if (write.reverts || write.restores) {
      // A fork also brings back changes, but leaves the files as they are.
      if (this.context.read().undo) await turnBoxes(plan.changes, write)
      return write
    }
    if (!link || write.file !== undefined || write.takesOver) return write
    if (write.tasks.length === 0) return { ...write, file: null }

    const change = fileChange(link, plan.tasks, write.tasks)
    const earlier = byID(plan.tasks)
    const ticks = change.marks.filter(({ id, status }) => [status, earlier.get(id)?.status].includes("done"))
    // While the file cannot be read, a status that we can keep ourselves may still change.
    if (change.added.length === 0 && (plan.file?.unreadable ? ticks : change.marks).length === 0) return write
    const { boxes, state } = await writeBack(link, change, this.state, (before, after) => {
      if (write.by === "agent" && !mayEdit) throw new NeedsPermission(fileOf(link), before, after)
    })
    this.state = state
    const tasks = change.added.length > 0 ? placedAsInFile(state.document, write.tasks) : write.tasks
    return { ...write, tasks, ...(boxes.length > 0 && { boxes }) }
  }

  private async catchUp(own: LockedPlan, stored: Plan): Promise<Plan> {
    const { plan, write } = await this.compare(stored)
    return write ? { ...(await own.save(write)), file: plan.file } : plan
  }

  private async compare(stored: Plan): Promise<Comparison> {
    const link = linkOf(stored.changes)
    this.link = link
    if (!link) return { plan: stored }
    try {
      this.state = await readMirror(link, this.state)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      this.state = undefined
      const warning = `${error.message} Until then this is the last plan that it held, and no box can be ticked.`
      return { plan: { ...stored, file: { path: link.path, taken: new Map(), unreadable: true }, warning } }
    }
    const { document } = this.state
    const file = underOurIDs(document, stored)
    const { claims, started } = await this.claims.find(link, file.tasks, ownIDs(document), stored.changes)
    const tasks = followFile(file, stored, started)
    const { replaced } = file
    const plan = { ...stored, file: { path: link.path, taken: claims } }
    if (!diff(stored.tasks, tasks, replaced)) return { plan }
    return { plan: { ...plan, tasks }, write: { by: "outside", mirrored: true, tasks, replaced } }
  }

  private async join(link: FileLink, shared: Lock): Promise<void> {
    const listed = readMembers(link).find(({ sessionID }) => sessionID === this.sessionID)
    const title = (await this.title?.()) ?? listed?.title
    if (listed?.worktree === link.worktree && listed.title === title) return
    const member = { ...listed, sessionID: this.sessionID, worktree: link.worktree, title }
    await shared.replace(`${JSON.stringify([...this.claims.lastingMembers(link), member])}\n`)
  }

  /** Tells of what has changed without a change of the plan: who has which task, and why the file cannot be read. */
  private show(plan: Plan): Plan {
    const shown = plan.file ? JSON.stringify([[...plan.file.taken], plan.warning]) : ""
    const isNews = shown !== this.shown
    this.shown = shown
    if (isNews) this.tell(plan)
    return plan
  }
}
