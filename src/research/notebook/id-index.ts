import type { NotebookItem } from "./notebook.ts"

/** Finds the items of one kind by id. An id belongs to its session; other sessions get the latest item that has it. */
export class IdIndex<Kind extends NotebookItem> {
  private readonly bySession = new Map<string, Map<string, Kind>>()
  private readonly latest = new Map<string, Kind>()
  private highest = 0

  constructor(
    private readonly prefix: string,
    private readonly items: Kind[],
  ) {}

  own(sessionID: string, id: string | undefined): Kind | undefined {
    return id === undefined ? undefined : this.bySession.get(sessionID)?.get(id)
  }

  find(sessionID: string, id: string | undefined): Kind | undefined {
    return id === undefined ? undefined : (this.own(sessionID, id) ?? this.latest.get(id))
  }

  add(item: Kind): Kind {
    const { id, session_id } = item
    this.bySession.set(session_id, (this.bySession.get(session_id) ?? new Map()).set(id, item))
    this.latest.set(id, item)
    this.items.push(item)
    if (/^[a-z]\d{1,9}$/i.test(id)) this.highest = Math.max(this.highest, Number(id.slice(1)))
    return item
  }

  /** An id that no session of the project has used. */
  freshID(): string {
    let number = this.highest + 1
    while (this.latest.has(this.prefix + number)) number++
    return this.prefix + number
  }
}
