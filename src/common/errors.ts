/** Input that cannot be taken. The message says what to change; nothing was written. */
export class Refusal extends Error {}

/** What is asked needs OpenCode's service, which is not there or does not run this session. */
export class Unavailable extends Error {}

const ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the disk quota is used up. Free some space",
  EFBIG: "the file is at its size limit. Raise the limit",
  EROFS: "the file system is read-only. Make it writable",
  EACCES: "permission is denied. Check its owner and mode",
  EPERM: "permission is denied. Check its owner and mode",
  ENOENT: "it does not exist. Check the path",
  ENOTDIR: "a file stands where a folder should be. Move that file away",
  EEXIST: "a file stands where a folder should be. Move that file away",
  EISDIR: "it is a folder, not a file. Check the path",
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Restates a file system error with its cause and the next step. `action` is such as "write /a/b.json". */
export function fileError(action: string, error: unknown): Error {
  const code = errorCode(error)
  const advice = code && ADVICE[code]
  const reason = advice ? `${advice} and try again (${code}).` : messageOf(error)
  return new Error(`Cannot ${action}: ${reason}`, { cause: error })
}
