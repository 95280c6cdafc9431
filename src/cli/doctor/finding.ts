/** The result of one of doctor's checks. */
export interface Finding {
  check:
    | "opencode"
    | "config"
    | "plugin"
    | "version"
    | "tui"
    | "replaced"
    | "commands"
    | "skill"
    | "options"
    | "budget"
    | "notify"
    | "log"
    | "undo"
    | "worktrees"
    | "journals"
    | "state"
    | "database"
  /** A problem keeps something from working. A warning may be on purpose. */
  status: "ok" | "warning" | "problem"
  message: string
  /** How to mend it. */
  advice?: string
}

/** Makes the findings of one check, with a function for each status. */
export function findingsOf(check: Finding["check"]) {
  return {
    ok: (message: string): Finding => ({ check, status: "ok", message }),
    warning: (message: string, advice?: string): Finding => ({ check, status: "warning", message, advice }),
    problem: (message: string, advice?: string): Finding => ({ check, status: "problem", message, advice }),
  }
}
