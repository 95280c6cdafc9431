// Writes one session's plan, and keeps it alike with its Markdown file if it has one. Whoever locks the plan finds it in
// line with the file, and each save goes to the file first: a crash in between leaves a tick that then flows back in.

import { messageOf } from "../../common/errors.ts"
import { type Lock, lockFile } from "../../common/lock.ts"
import type { Author, AuthoredWrite, Change, FileLink, Write } from "../../plan/history/history.ts"
import { ownIDs } from "../../plan/markdown/reading.ts"
import { isMissing, readMirror, untilSaved } from "../../plan/mirror/disk.ts"
import { followFile, placedAsInFile, underOurIDs } from "../../plan/mirror/follow.ts"
import { fileOf, isSameLink, linkOf } from "../../plan/mirror/link.ts"
import { membersFile, readMembers } from "../../plan/mirror/members.ts"
import { MovedFile } from "../../plan/mirror/moved.ts"
import { Peers } from "../../plan/mirror/peers.ts"
import { carryChecks } from "../../plan/mirror/shared-checks.ts"
import { turnBoxes } from "../../plan/mirror/undo.ts"
import { type MirrorEdit, mirrorEditFor, writeBack } from "../../plan/mirror/write-back.ts"
import { progress } from "../../plan/model/progress.ts"
import { byID } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import { freeTasks } from "../../plan/present/shared.ts"
import { PlanReader } from "../../plan/reader.ts"
import type { ContextLog } from "../../plan/store/context-log.ts"
import { type LockedPlan, StoredPlan } from "../../plan/store/stored-plan.ts"
import type { Call } from "../tools/tool.ts"
import { Announcer } from "./announcer.ts"
import { findClaims, withClaims } from "./mirror/claims.ts"
import { joinFile } from "./mirror/join.ts"
import { sharePersonsChecks } from "./mirror/persons-checks.ts"

export interface Edited {
  before: Plan
  after: Plan
}

/** The plan's own lock and, if it has a file, the lock that all sessions on that file share. */
interface Locks extends Disposable {
  own: LockedPlan
}

export class PlanStore {
  readonly context: ContextLog
  /** The file that the plan had when it was last announced. */
  link: FileLink | undefined
  private readonly stored: StoredPlan
  private readonly peers: Peers
  private readonly reader: PlanReader
  private readonly moved = new MovedFile()
  private readonly announcer: Announcer

  /**
   * `changed` is told whenever this store finds or leaves the plan other than it last did. `title` gives the session's
   * title, by which other sessions say who has a task.
   */
  constructor(
    readonly sessionID: string,
    changed: (plan: Plan) => void = () => {},
    private readonly title?: () => Promise<string | undefined>,
  ) {
    this.stored = new StoredPlan(sessionID)
    this.peers = new Peers(sessionID)
    this.reader = new PlanReader(this.stored, this.peers)
    this.announcer = new Announcer(this.stored, changed)
    this.context = this.stored.context
  }

  hasHistory(): boolean {
    return this.stored.hasHistory()
  }

  isNew(): boolean {
    return this.stored.isNew()
  }

  remove(): void {
    this.stored.remove()
  }

  /** The plan now, with who has taken what. Nothing is written. */
  read(): Plan {
    return withClaims(this.reader.read(), this.peers)
  }

  /** The plan as it is stored, with no look at its Markdown file. */
  readStored(): Plan {
    return this.stored.read()
  }

  readChanges(): readonly Change[] {
    return this.stored.readChanges()
  }

  /** Whether the stored plan is the one that was last announced, as it is after this store's own write. */
  isAnnounced(): boolean {
    return this.announcer.isCurrent()
  }

  /** Adds to the history what was edited in the plan's files. A fault of the disk becomes the plan's warning. */
  async recordOutsideEdits(): Promise<Plan> {
    let plan = this.read()
    if (plan.file?.unreadable && (await untilSaved(plan.file))) plan = this.read()
    const isMember = ({ sessionID }: { sessionID: string }) => sessionID === this.sessionID
    const mustJoin = plan.file && !plan.warning && !readMembers(plan.file).some(isMember)
    const hasMoved = plan.file?.unreadable && (await this.moved.find(plan))
    if (!plan.unrecorded && !mustJoin && !hasMoved) return this.announce(plan)
    try {
      await this.stored.untilSaved()
      using locks = await this.lock()
      return this.announce(await this.followFile(locks.own))
    } catch (error) {
      return this.announce({ ...plan, warning: messageOf(error) })
    }
  }

  /**
   * Saves the `write` that `revise` makes of the plan, and returns whatever else it gave. If it throws, nothing changes.
   * With `permit`, the Markdown file is written only once that has allowed it. A person may take long to answer, so no
   * lock is held meanwhile, and `revise` is then called again.
   */
  async edit<Revised extends { write: AuthoredWrite }>(
    revise: (plan: Plan) => Revised,
    permit?: Call["permit"],
  ): Promise<Revised & Edited> {
    for (let allowed: string | undefined; ; ) {
      let mirrorEdit: MirrorEdit | undefined
      {
        using locks = await this.lock()
        const before = await this.followFile(locks.own)
        const revised = revise(before)
        mirrorEdit = mirrorEditFor(before, revised.write)
        if (!permit || !mirrorEdit || fileOf(mirrorEdit.link) === allowed) {
          return { ...revised, before, after: await this.save(locks.own, before, revised.write, mirrorEdit) }
        }
      }
      const { createPatch } = await import("diff")
      const file = fileOf(mirrorEdit.link)
      await permit({ action: "edit", file, patch: createPatch(file, mirrorEdit.before, mirrorEdit.after) })
      allowed = file
    }
  }

  /**
   * Saves an undo or a redo. The host's undo restores the file too, so `revise` sees the plan as it is stored: the file
   * must not flow in first, as if a person had unticked the boxes.
   */
  async rewind(revise: (plan: Plan) => Write | undefined): Promise<Plan> {
    using locks = await this.lock()
    const { own } = locks
    const write = revise(own.plan())
    // A fork also brings back changes, but leaves the files as they are.
    if (write && this.context.read().undo) {
      own.reserve(write.tasks)
      await turnBoxes(own.plan().changes, write)
    }
    if (write) await own.save(write)
    return this.announceSaved(own)
  }

  /** Makes the file the plan, in place of the tasks that it had. `guard` sees those first, and may refuse. */
  async openFile(link: FileLink, author: Author, guard?: (plan: Plan) => void): Promise<Edited> {
    const { document } = readMirror(link)
    using own = await this.stored.lock()
    using shared = await lockFile(membersFile(link))
    const before = own.plan()
    if (!isSameLink(linkOf(before.changes), link)) {
      guard?.(before)
      const empty = { tasks: [], changes: before.changes }
      const said = underOurIDs(document, empty)
      const file = { ...link, ownIDs: ownIDs(document) }
      const claims = findClaims(file, { tasks: said.tasks, changes: [] }, this.peers)
      const tasks = followFile(said, empty, new Set(claims.keys()))
      await own.save({ ...author, tasks, replaced: [...byID(before.tasks).keys()], file: link, mirrored: true })
    }
    await this.join(link, shared)
    return { before, after: await this.announceSaved(own) }
  }

  /** Where `plan` has a file and no task in progress, keeps the next task from other sessions. Returns the plan by then. */
  async offerNext(plan: Plan): Promise<Plan> {
    if (!plan.file || plan.file.unreadable || progress(plan.tasks).active) return plan
    using locks = await this.lock()
    const now = await this.followFile(locks.own)
    const id = progress(freeTasks(now)).next?.id
    if (id !== this.context.read().offered) this.context.add({ type: "offer", id })
    return this.announce(now)
  }

  /** Continues the history with another plan's changes, provided that it is the start of those. */
  async inherit(changes: readonly Change[]): Promise<Plan> {
    const plan = await this.stored.inherit(changes)
    this.announce(this.read())
    return plan
  }

  private async lock(): Promise<Locks> {
    const own = await this.stored.lock()
    let shared: Lock | undefined
    const release = () => {
      shared?.[Symbol.dispose]()
      own[Symbol.dispose]()
    }
    try {
      const link = await this.followRename(own)
      if (link) {
        shared = await lockFile(membersFile(link))
        await this.join(link, shared)
        await untilSaved(link)
      }
      return { own, [Symbol.dispose]: release }
    } catch (error) {
      release()
      throw error
    }
  }

  /** Returns the plan's file, under the name that it has now. */
  private async followRename(own: LockedPlan): Promise<FileLink | undefined> {
    const plan = own.plan()
    const link = linkOf(plan.changes)
    if (!link || !isMissing(link) || (await untilSaved(link))) return link
    const file = await this.moved.find(plan)
    if (!file) return link
    await carryChecks(link, file)
    await own.save({ by: "outside", mirrored: true, file, tasks: plan.tasks })
    return file
  }

  private async save(
    own: LockedPlan,
    before: Plan,
    write: AuthoredWrite,
    mirrorEdit: MirrorEdit | undefined,
  ): Promise<Plan> {
    const letsGo = write.tasks.length === 0 && write.file === undefined && linkOf(own.plan().changes)
    if (letsGo || write.file !== undefined) await sharePersonsChecks(before, before)
    if (mirrorEdit) {
      // A full disk must show before the person's file is touched.
      own.reserve(write.tasks)
      const { boxes, document } = await writeBack(mirrorEdit.link, mirrorEdit.change)
      const tasks = mirrorEdit.change.added.length > 0 ? placedAsInFile(document, write.tasks) : write.tasks
      await own.save({ ...mirrorEdit.write, tasks, ...(boxes.length > 0 && { boxes }) })
    } else {
      await own.save(letsGo ? { ...write, file: null } : write)
    }
    if (write.by === "person" && write.file === undefined) await sharePersonsChecks(before, own.plan())
    return this.announceSaved(own)
  }

  /** Stores what the Markdown file says. */
  private async followFile(own: LockedPlan): Promise<Plan> {
    const { plan, write } = this.reader.compareWithFile(own.plan())
    return withClaims(write ? { ...(await own.save(write)), file: plan.file } : plan, this.peers)
  }

  /** The save stands, so a fault in following the file afterwards is only a warning. */
  private async announceSaved(own: LockedPlan): Promise<Plan> {
    return this.announce(await this.followFile(own).catch((error) => ({ ...this.read(), warning: messageOf(error) })))
  }

  private join(link: FileLink, shared: Lock): Promise<void> {
    return joinFile(link, shared, this.peers, { sessionID: this.sessionID, title: this.title })
  }

  private announce(plan: Plan): Plan {
    this.link = plan.file
    this.announcer.announce(plan)
    return plan
  }
}
