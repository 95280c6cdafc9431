// The accounts that sessions lead to: one session's share, or every plan that some sessions worked on.
import { existsSync } from "node:fs"
import { extname } from "node:path"
import { Refusal } from "../../common/errors.ts"
import { groupBy } from "../../common/group-by.ts"
import { projectOf } from "../../common/project.ts"
import { addedInPlaceOf, earlierNames } from "../../common/renames.ts"
import { whereabouts } from "../../common/whereabouts.ts"
import { readContinuation } from "../../plan/continuation.ts"
import { type FileLink, inEffect } from "../../plan/history/history.ts"
import { readMirror } from "../../plan/mirror/disk.ts"
import { type Plan, warningOf } from "../../plan/plan.ts"
import { readPlan } from "../../plan/reader.ts"
import { siteOf } from "../../proof/site.ts"
import { withPresentProof } from "../proof/session-proof.ts"
import { type Account, drawUp } from "./account.ts"
import type { Books } from "./books.ts"
import { accountOfFile } from "./of-file.ts"
import { partOf } from "./parts.ts"
import { type Stint, wholeStint, withoutRepeats } from "./stints.ts"

/** The session's plan as it is now, with that session's work alone. */
export function shareOf(books: Books, id: string): Promise<Account> {
  const [share, plan] = [books.share(id), readPlan(id, undefined, books.directory)]
  return accountOfStints(books, wholeStint(share, plan), [], plan)
}

export async function sharesOf(books: Books, ids: readonly string[]): Promise<Account[]> {
  const accounts: Account[] = []
  for (const id of ids) accounts.push(await shareOf(books, id))
  return accounts
}

/** One account for each plan that these sessions worked on, in their order. It also counts that plan's other sessions. */
export async function plansOf(books: Books, ids: readonly string[]): Promise<Account[]> {
  const stints = ids.flatMap((id) => books.stintsOf(id).toReversed())
  const accounts: Account[] = []
  const counted = new Set<Stint["tasks"]>()
  const take = (account: Account) => {
    if (account.parts.every(({ tasks }) => counted.has(tasks))) return
    for (const { tasks } of account.parts) counted.add(tasks)
    accounts.push(account)
  }

  for (const [path, own] of groupBy(stints, ({ paths }) => paths[0])) {
    if (!path || own.every(({ tasks }) => counted.has(tasks))) continue
    const file = furthestCopy(books.directory, path, own) ?? (await renamedCopy(books.directory, path))
    if (file) take(await accountOfFile(books, file.worktree, file.path))
  }
  // A plan that was taken over is told where it was continued.
  const isContinued = ({ share }: Stint) => Number(readContinuation(share.id) !== undefined)
  const rest = [...groupBy(stints, isContinued)].sort(([a], [b]) => a - b).flatMap(([, own]) => own)
  for (const stint of rest) {
    if (counted.has(stint.tasks)) continue
    const plan =
      stint.paths.length === 0 && stint.changes === stint.share.changes ? readPlan(stint.share.id) : undefined
    const last = plan ? { ...stint, tasks: plan.tasks, changes: plan.changes } : stint
    take(await accountOfStints(books, last, takenOver(books, stint), plan))
  }
  const order = new Map(ids.map((id, index) => [id, index]))
  const rank = ({ sessions }: Account) => Math.min(...sessions.map(({ id }) => order.get(id) ?? ids.length))
  return accounts.sort((a, b) => rank(a) - rank(b))
}

/** The plan is the one that `last` has, and the code that of its session's directory. */
async function accountOfStints(books: Books, last: Stint, earlier: Stint[], read?: Plan): Promise<Account> {
  const { share, tasks } = last
  const { title, session, ledger } = share
  const directory = whereabouts(share.directory, books.where)?.directory ?? share.directory
  const { worktree, planFile } = siteOf({ changes: last.changes, file: read?.file }, directory, ledger)
  const parts = withoutRepeats([...earlier, last]).map((stint) => partOf(stint, { tasks, ownIDs: new Set() }))
  const checkout = { project: session?.project ?? projectOf(worktree).root, branch: session?.branch ?? null }
  const subject = { title, tasks, path: planFile, directory, worktree, ...checkout, warning: read && warningOf(read) }
  const account = await drawUp(subject, parts, books.proofs, books.where)
  for (const own of account.tasks.some(({ proof }) => proof?.standing) ? account.sessions : []) {
    own.session &&= await withPresentProof(own.session, books.proofs)
  }
  return account
}

/** The stints whose plan this one has continued, oldest first. */
function takenOver(books: Books, { share, changes }: Stint, seen = new Set([share.id])): Stint[] {
  return inEffect(changes).flatMap(({ takesOver }) => {
    const id = takesOver?.sessionID
    if (!id || seen.has(id) || !books.catalog.find(id) || readContinuation(id)?.sessionID !== share.id) return []
    const stint = books.stintsOf(id).at(-1)
    return stint ? [...takenOver(books, stint, seen.add(id)), stint] : []
  })
}

/** Of the file's copies in this checkout and in those of the sessions, the one with the most ticks. */
function furthestCopy(directory: string, path: string, stints: readonly Stint[]): FileLink | undefined {
  const folders = new Set([directory, ...stints.flatMap(({ share }) => (share.jobOf ? [] : share.directory))])
  const worktrees = new Set([...folders].filter(existsSync).map((folder) => projectOf(folder).worktree))
  const copies = [...worktrees].map((worktree) => ({ worktree, path, ticks: countTicks({ worktree, path }) }))
  return copies.filter(({ ticks }) => ticks >= 0).sort((a, b) => b.ticks - a.ticks)[0]
}

async function renamedCopy(directory: string, gone: string): Promise<FileLink | undefined> {
  const { worktree } = projectOf(directory)
  for (const path of await addedInPlaceOf(worktree, gone)) {
    const isPlan = extname(path) === extname(gone) && countTicks({ worktree, path }) >= 0
    if (isPlan && (await earlierNames(worktree, path)).includes(gone)) return { worktree, path }
  }
  return undefined
}

/** -1 for a file that is missing, or cannot be read as a plan. */
function countTicks(link: FileLink): number {
  try {
    return readMirror(link).document.tasks.filter(({ status }) => status === "done").length
  } catch (error) {
    if (error instanceof Refusal) return -1
    throw error
  }
}
