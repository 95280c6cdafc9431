export interface Finding {
  check: "opencode" | "config" | "plugin" | "tui" | "replaced" | "skill" | "undo" | "state" | "database"
  /** A problem keeps something from working. A warning may be on purpose. */
  status: "ok" | "warning" | "problem"
  message: string
  /** How to mend it. */
  advice?: string
}

/** The three ways in which one check can end. */
export function verdicts(check: Finding["check"]) {
  return {
    ok: (message: string): Finding => ({ check, status: "ok", message }),
    warning: (message: string, advice?: string): Finding => ({ check, status: "warning", message, advice }),
    problem: (message: string, advice?: string): Finding => ({ check, status: "problem", message, advice }),
  }
}
