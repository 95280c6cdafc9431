/** What a job's commit says of itself, so that the account can lead back from it. */
export const TRAILERS = {
  plan: "Logbook-Plan",
  task: "Logbook-Task",
  doubt: "Logbook-Doubt",
  session: "Logbook-Session",
} as const
