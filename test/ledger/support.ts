import { expect } from "bun:test"
import { Ledger } from "../../src/ledger/ledger.ts"
import { stepsIn } from "../../src/ledger/steps.ts"
import { logbook } from "../harness/cli.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"

export const PRICE = { input: 3, output: 15 }
/** What one scripted request costs at that price. */
export const STEP = 0.00045

export const done = (ids) => call("tasks", { done: ids })
export const writing = (path, content = `${path}\n`) => call("write", { path, filePath: path, content })
export const shell = (host, command, rest = {}) => call(host.tools.shell, { command, description: "Run it", ...rest })

export const stepsOf = (host, id) => stepsIn(new Ledger(id, host.home.env))

/** Plays a turn, and waits until the ledger has its last step: a plugin hears of a step after the host has ended it. */
export async function play(host, id, replies, prompt) {
  const results = await host.run(id, replies, prompt)
  await recorded(host, id)
  return results
}

export function recorded(host, id) {
  const own = () => stepsOf(host, id).filter(({ from, subagent }) => !from && !subagent)
  const asked = () =>
    host.model.requests.filter(({ sessionID, kind }) => sessionID === id && /round|compaction/.test(kind))
  return until(
    () => own().length >= asked().length,
    () => `${asked().length} steps in the ledger, not ${own().length}`,
  )
}

export const command = (host, ...args) => logbook(args, { env: host.home.env, cwd: host.project })

/** The session's `summary --json`, with its tasks also by id. Its parts must add up. */
export async function summaryOf(host, id) {
  const { code, stdout, stderr } = await command(host, "summary", id, "--json")
  expect([code, code ? stderr : ""]).toEqual([0, ""])
  const [summary] = JSON.parse(stdout)
  const parts = summary.tasks.reduce((sum, { cost }) => sum + cost, summary.unassigned.cost)
  expect(parts).toBeCloseTo(summary.totalCost, 9)
  return { ...summary, ...Object.fromEntries(summary.tasks.map((task) => [task.id, task])), stderr }
}

/** A cost as a number of scripted requests. */
export const inSteps = (cost) => Math.round((cost / STEP) * 100) / 100
