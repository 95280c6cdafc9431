// What a run prints when it has ended.
import { readAccount } from "../../app/account/of-file.ts"
import type { RunOutline } from "../../app/run/outline.ts"
import type { RunResult } from "../../app/run/run.ts"
import { shellWord } from "../../common/shell-word.ts"
import { plain, truncate, wrap } from "../../common/text.ts"
import { tipOf } from "../../runner/git/refs.ts"
import type { JobStatus } from "../../runner/status.ts"
import { columns, paint } from "../output.ts"
import { accountLines } from "../summary/text.ts"

const INDENT = "  "

export function runJSON({ link, branch, log, isLogStale }: RunOutline, jobs: readonly JobStatus[]): object {
  const state = log.read()
  return {
    file: link.path,
    branch,
    totalCost: isLogStale && !jobs.some(({ known }) => known) ? 0 : state.spent().cost,
    jobs: jobs.map(({ job: { title, after }, tasks, state, known, commit, reason }) => ({
      title,
      tasks,
      after,
      state,
      attempts: known?.attempts ?? 0,
      sessionID: known?.sessionID ?? null,
      commit: commit ?? null,
      reason: reason ?? null,
    })),
  }
}

export async function endingLines(outline: RunOutline, { jobs, open, hasBegun }: RunResult): Promise<string[]> {
  const { directory, name, branch } = outline
  if (jobs.length === 0) return [`${plain(name)} has no open task.`]
  if (!hasBegun && jobs.some(({ job }) => job.tasks.length > 0)) return ["Stopped before any work."]
  const hasBranch = (await tipOf(directory, branch)) !== undefined
  const account = hasBranch ? await readAccount(directory, name, { branch }) : undefined
  const room = Math.max(20, columns() - 2 * INDENT.length)
  const unmerged = jobs.flatMap(({ job, state, reason, known }) =>
    state === "merged" || (state === "waiting" && !known)
      ? []
      : [
          `${truncate(plain(job.title), room - state.length)}: ${state}`,
          ...wrap(plain(reason ?? "It was stopped."), room).map((line) => INDENT + paint("dim", line)),
        ],
  )
  const [file, ref] = [shellWord(name), shellWord(branch)]
  const review = [
    `git log --reverse --patch HEAD..${ref}`,
    `git push -u origin ${ref}`,
    `logbook summary ${file} --markdown | gh pr create --head ${ref} --title ${shellWord(plain(account?.title ?? name))} --body-file -`,
  ]
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", paint("bold", title), ...lines.map((line) => INDENT + line)] : []
  return [
    ...(account ? ["", ...accountLines(account, columns())] : []),
    ...section("Not merged", unmerged),
    ...section("To review it, and to open a pull request", jobs.some(({ commit }) => commit) ? review : []),
    ...(open > 0 ? ["", "The same command goes on from here."] : []),
  ]
}
