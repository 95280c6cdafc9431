// A doubt is what a reviewer should know about a task that is done. present/doubt.ts puts each into words.

export type Doubt =
  | { kind: "last_command_failed"; command: string; exit: number | null }
  | { kind: "finished_early"; dependencies: string[] }
  | { kind: "other_worktree"; worktree: string }
  | { kind: "ticked_though_failed" | "flaky"; command: string }
  /** As the commit of its job has it. */
  | { kind: "of_gate"; text: string }
  | { kind: "changed_nothing" }
  | { kind: "wrote_ignored"; files: string[] }
  | { kind: "ticked_by_edit"; check: string }
  | { kind: "check_changed" | "check_cleared" | "check_taken_away" | "replaced_failed_task"; command: string }
  | { kind: "fewer_tests" | "more_skipped"; command: string; before: number; now: number }
  | { kind: "failures_ignored"; command: string; failed: number }
  | { kind: "flawed_script"; command: string; script: string }
  | { kind: "only_tests_changed" | "only_script_changed"; command: string; files: string[] }
