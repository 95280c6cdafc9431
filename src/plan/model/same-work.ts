// Tells a reworded summary from one that names other work.

/** Words that most summaries share, and that so say nothing of the work. */
const FILLERS = new Set(
  (
    "a an the and or of to for in on at by with from into up out it its all new " +
    "add write create make implement build fix update set run do"
  ).split(" "),
)
/** Enough of a word for "migrate" to match "migration". */
const STEM_LENGTH = 5
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{sc=Latin}\p{M}\p{N}]+|[\p{L}\p{M}]+/gu

/** True if over half of the shorter summary's telling words are in the other too. */
export function isSameWork(summary: string, other: string): boolean {
  if (summaryKey(summary) === summaryKey(other)) return true
  const [ours, theirs] = [stems(summary), stems(other)]
  const shared = [...ours].filter((stem) => theirs.has(stem)).length
  return shared > Math.min(ours.size, theirs.size) / 2
}

/** True if one summary only adds words to the other. "The users table" and "the orders table" are not that alike. */
export function isRewording(summary: string, other: string): boolean {
  const [ours, theirs] = [stems(summary), stems(other)]
  const shared = [...ours].filter((stem) => theirs.has(stem)).length
  return isSameWork(summary, other) && shared === Math.min(ours.size, theirs.size)
}

/** Whether a task may still be itself under this summary. One that hands on a check and its proof takes more than a likeness. */
export function mayBeReworded(task: { summary: string; status: string; check?: string }, summary: string): boolean {
  return (task.status === "done" && task.check ? isRewording : isSameWork)(task.summary, summary)
}

/** A summary without its letter case and spacing. */
export function summaryKey(summary: string): string {
  return summary.toLowerCase().replace(/\s+/g, "")
}

function stems(summary: string): Set<string> {
  const words = summary.toLowerCase().match(WORD) ?? []
  const telling = words.filter((word) => !FILLERS.has(word))
  const stem = (word: string) => (/\d/.test(word) ? word : word.replace(/(?<=..)s$/, "").slice(0, STEM_LENGTH))
  return new Set((telling.length > 0 ? telling : words).map(stem))
}
