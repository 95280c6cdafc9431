// A person can hide an attention that they have seen. A small file beside the presence file names it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { fileError } from "../../common/errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../common/files.ts"
import { presenceFiles } from "../presence/files.ts"
import type { Attention } from "../session.ts"
import { attentionKey } from "./attention.ts"

/** The keys of the session's hidden attentions. */
export function readHidden(sessionID: string, env?: NodeJS.ProcessEnv): string[] {
  try {
    return readFileSync(presenceFiles(sessionID, env).hidden, "utf8").split("\n")
  } catch {
    return []
  }
}

export function hide(sessionID: string, attention: Attention, env?: NodeJS.ProcessEnv): void {
  const file = presenceFiles(sessionID, env).hidden
  try {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    writeFileSync(file, `${attentionKey(attention)}\n`, { flag: "a", mode: PRIVATE_FILE })
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

export function unhide(sessionID: string, env?: NodeJS.ProcessEnv): void {
  rmSync(presenceFiles(sessionID, env).hidden, { force: true })
}
