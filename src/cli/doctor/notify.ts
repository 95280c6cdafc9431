// Checks the option `notify`, and sends a test alert if asked to.
import { basename } from "node:path"
import { type PluginListing, withVariables } from "../../app/config/listings.ts"
import { deliver } from "../../app/notify/deliver.ts"
import { type NotifySetting, readNotify } from "../../app/notify/setting.ts"
import { isProgram, onPath } from "../../sessions/program.ts"
import type { Session } from "../../sessions/session.ts"
import { type Finding, findingsOf } from "./finding.ts"

const { ok, warning, problem } = findingsOf("notify")
const TEST_ALERT = { title: "Test: Logbook", message: "This is a test from `logbook doctor`. Alerts reach you here." }
const HOW_TO_SET = "Set it: logbook config notify.url https://ntfy.sh/TOPIC"

/** `listing` is the one of Logbook whose options apply. */
export async function checkNotify(
  listing: PluginListing | undefined,
  directory: string,
  sendTest = false,
): Promise<Finding[]> {
  const findings: Finding[] = []
  const given = listing && withVariables(listing.options.notify, listing.source)
  const setting = readNotify(given, (message) =>
    findings.push(problem(message, `Mend it with \`logbook config\`, or in ${listing?.source}.`)),
  )
  if (!setting) return sendTest && findings.length === 0 ? [problem("notify is not set.", HOW_TO_SET)] : findings
  return [...findings, ...(sendTest ? await sendTestAlert(setting, directory) : describe(setting))]
}

function describe({ url, command: [program] = [], after }: NotifySetting): Finding[] {
  const receivers = [...(url ? [new URL(url).host] : []), ...(program ? [program] : [])].join(" and ")
  const isMissing = program && !(basename(program) === program ? onPath(program) : isProgram(program))
  if (isMissing)
    return [warning(`notify runs ${program}, which is not found here.`, "Install it, or give its full path.")]
  return [ok(`Alerts go to ${receivers} after ${after} s. \`logbook doctor --test-notify\` sends one.`)]
}

async function sendTestAlert(setting: NotifySetting, directory: string): Promise<Finding[]> {
  const deliveries = await deliver(setting, TEST_ALERT, sampleSession(directory))
  return deliveries.map(({ receiver, failure }) =>
    failure
      ? problem(`The test alert did not reach ${receiver}: ${failure}.`, "Check the option notify, and try again.")
      : ok(`A test alert went to ${receiver}.`),
  )
}

/** A command that reads the session from its stdin gets one in a test too. */
function sampleSession(directory: string): Session {
  const now = new Date().toISOString()
  return {
    id: "ses_test",
    title: "Logbook",
    directory,
    project: directory,
    branch: null,
    parentID: null,
    source: "v2",
    state: "waiting",
    confirmed: true,
    attention: { kind: "question", text: TEST_ALERT.message, since: now },
    messages: 0,
    cost: 0,
    createdAt: now,
    updatedAt: now,
    plan: null,
  }
}
