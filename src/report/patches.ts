// Each task's patch, folded below its line counts.
import type { Account } from "../app/account/account.ts"
import { patchOf } from "../app/account/patch.ts"
import { messageOf } from "../common/errors.ts"
import { groupBy } from "../common/group-by.ts"
import { isSecretFile, mask } from "../common/secrets.ts"
import { shellWord } from "../common/shell-word.ts"
import { plain } from "../common/text.ts"
import { spelledOut } from "../common/unseen.ts"
import { count, some } from "../common/words.ts"
import { type Content, type Html, html } from "./html.ts"

const KB_A_TASK = 100
const KB_A_PAGE = 2000
const MOST_NAMED = 3

interface FileChange {
  path: string
  added: number
  removed: number
  /** From the first hunk on. Empty for a binary file, or a change of mode. */
  hunks: string
}

export class Patches {
  private bytesLeft = KB_A_PAGE * 1000

  /** By task id, as the outline spells it. */
  async of(account: Account): Promise<Map<string, Html>> {
    const folds = new Map<string, Html>()
    for (const { row, files } of account.tasks) {
      if (files.length > 0) folds.set(plain(row.task.id), await this.fold(account, row.task.id))
    }
    return folds
  }

  private async fold(account: Account, id: string): Promise<Html> {
    const { patch, missing } = await patchOf(account, new Set([id]), {}).catch((error) => ({
      patch: "",
      missing: [`There is no patch. ${messageOf(error)}`],
    }))
    const files = changesIn(patch.toString())
    const notes = missing.map((text) => html`<small>${mask(text)}</small>`)
    if (files.length === 0) return html`${notes.length > 0 && html`<div class="patch">${notes}</div>`}`

    const command = ["logbook diff", shellWord(account.file ?? account.sessions.at(-1)?.id ?? ""), shellWord(id)].join(
      " ",
    )
    let room = KB_A_TASK * 1000
    const body = (file: FileChange): Content => {
      if (isSecretFile(file.path)) return html`<small>Left out, as such a file holds secrets.</small>`
      if (!file.hunks) return html`<small>No line of text has changed.</small>`
      const size = Buffer.byteLength(file.hunks)
      if (size > Math.min(room, this.bytesLeft)) {
        const limit = size > room ? `${KB_A_TASK} kB for a task` : `${KB_A_PAGE / 1000} MB of patches`
        return html`<small>Left out: the page holds ${limit}. <code>${command}</code> prints all.</small>`
      }
      room -= size
      this.bytesLeft -= size
      return html`<pre>${mask(file.hunks).trimEnd().split(/\r?\n/).map(line)}</pre>`
    }
    const paths = files.map(({ path }) => path)
    const names = paths.length > MOST_NAMED ? count(paths.length, "file") : some(paths, MOST_NAMED)
    return html`<details class="patch"><summary>${counts(files)} in ${names}</summary>${notes}
      ${files.map((file) => html`<h5><code>${file.path}</code> ${counts([file])}</h5>${body(file)}`)}</details>`
  }
}

/** Each file once, though a patch may change it several times. */
function changesIn(patch: string): FileChange[] {
  const changes = patch.split(/^diff --git /m).flatMap((text) => {
    // Nothing is renamed, so the line is the same path twice.
    const both = text.slice(0, Math.max(0, text.indexOf("\n")))
    const path = both.slice((both.length + 1) / 2).replace(/^b\/|^"b\/(.*)"$/, "$1")
    const start = text.indexOf("\n@@ ")
    return both ? { path, hunks: start < 0 ? "" : text.slice(start + 1) } : []
  })
  return [...groupBy(changes, ({ path }) => path)].map(([path, own]) => {
    const hunks = own.map((change) => change.hunks).join("")
    const lines = hunks.split("\n")
    const starting = (sign: string) => lines.filter((text) => text.startsWith(sign)).length
    return { path, hunks, added: starting("+"), removed: starting("-") }
  })
}

function counts(files: readonly FileChange[]): Html {
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + file[name], 0)
  return html`<span data-tone="success">+${sum("added")}</span> <span data-tone="error">−${sum("removed")}</span>`
}

function line(text: string): Html {
  const shown = `${spelledOut(text)}\n`
  if (text.startsWith("+")) return html`<ins>${shown}</ins>`
  if (text.startsWith("-")) return html`<del>${shown}</del>`
  return text.startsWith("@@") ? html`<i>${shown}</i>` : html`${shown}`
}
