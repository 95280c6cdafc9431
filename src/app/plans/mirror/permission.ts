// The agent writes a plan's file through Logbook only where it could edit that file itself.
import type { Call } from "../../tools/tool.ts"

/** Thrown by a save that would change the file without permission. Nothing has been written. */
export class NeedsPermission extends Error {
  constructor(
    readonly file: string,
    readonly before: string,
    readonly after: string,
  ) {
    super(`The agent may not edit ${file}.`)
  }
}

/** Runs `step` again once the host has allowed the edit. A person may take long to answer, so no lock is held then. */
export async function withEditPermission<Result>(
  call: Call,
  step: (mayEdit: boolean) => Promise<Result>,
): Promise<Result> {
  try {
    return await step(false)
  } catch (error) {
    if (!(error instanceof NeedsPermission)) throw error
    const { file, before, after } = error
    const { createPatch } = await import("diff")
    await call.permit({ action: "edit", file, patch: createPatch(file, before, after) })
    return step(true)
  }
}
