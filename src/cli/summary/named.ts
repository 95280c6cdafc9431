// The accounts that a command's arguments name: a file's, or a session's share.
import type { Account } from "../../app/account/account.ts"
import type { Books } from "../../app/account/books.ts"
import { readAccount } from "../../app/account/of-file.ts"
import { shareOf } from "../../app/account/of-sessions.ts"
import { directoryFor, type PlanName, resolvePlanName } from "../plan-arg.ts"

export async function namedAccount(books: Books, name: string): Promise<Account> {
  return accountOf(books, await resolvePlanName(name, books.where))
}

/** Each once. */
export async function namedAccounts(books: Books, names: readonly string[]): Promise<Account[]> {
  const accounts = new Map<string, Account>()
  for (const name of names) {
    const plan = await resolvePlanName(name, books.where)
    accounts.set(JSON.stringify(plan), await accountOf(books, plan))
  }
  return [...accounts.values()]
}

function accountOf(books: Books, { file, sessionID }: PlanName): Promise<Account> {
  if (file === undefined) return shareOf(books, sessionID)
  return readAccount(directoryFor(file, books.directory), file, books.where)
}
