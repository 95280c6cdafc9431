// Takes one survey after another. It reads again only the sessions that have changed, however many are running.
import { withCatalog } from "../database/catalog.ts"
import { databaseFiles, type Where } from "../database/locations.ts"
import { RowChanges } from "../database/row-changes.ts"
import { Facts } from "../facts.ts"
import { Survey } from "../survey.ts"

/** What may differ from the survey before. */
export interface Changes {
  ids: ReadonlySet<string>
  /** Any session may, not only those in `ids`. */
  everything: boolean
}

export class Surveyor {
  private readonly rows = new RowChanges()
  private facts: Facts | undefined
  private last: Survey | undefined
  private touched = new Set<string>()

  constructor(private readonly where: Where) {}

  /** The presence file or the plan of this session has changed. */
  touch(id: string): void {
    this.touched.add(id)
  }

  /** Touches the sessions whose Markdown file was edited, which no host may be there to record. True if any was. */
  touchEditedPlans(): boolean {
    const ids = this.facts?.withEditedFiles() ?? []
    for (const id of ids) this.touch(id)
    return ids.length > 0
  }

  checkRan(): void {
    for (const id of this.facts?.checkRan() ?? []) this.touch(id)
  }

  forgetAll(): void {
    this.facts = undefined
  }

  /** A cheap test for the changes that touch no file: a death, a guess that runs out, a lock that is given up. */
  isOutdated(): boolean {
    const { last, facts } = this
    return Boolean(last && (last.catalog.mayRecover || Date.now() >= last.validUntil || facts?.hostHasDied()))
  }

  survey<Result>(use: (survey: Survey, changes: Changes) => Result): Result {
    // What was read around an unreadable database has gaps.
    const expired = this.last && (this.last.catalog.unreadable.length > 0 || Date.now() >= this.last.validUntil)
    const kept = expired ? undefined : this.facts
    const ids = this.touched
    this.touched = new Set()
    for (const id of ids) kept?.filesChanged(id)
    const facts = kept ?? new Facts(this.where.env)
    this.facts = facts

    return withCatalog(databaseFiles(this.where), (catalog) => {
      for (const id of this.rows.take(catalog, this.last?.running ?? [])) ids.add(id)
      const formerParents = kept ? [...ids].flatMap((id) => kept.rowChanged(id) ?? []) : []
      const survey = new Survey(catalog, facts)
      this.last = survey
      // A session's state includes that of its subagents.
      for (const id of kept ? [...ids, ...formerParents] : []) {
        for (const affected of [id, ...survey.ancestors(id)]) ids.add(affected)
      }
      return use(survey, { ids, everything: !kept })
    })
  }
}
