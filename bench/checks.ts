// What a check that does nothing takes in real OpenCode 2 in a large repository, as a multiple of the same command
// through the shell tool. The difference is mostly the code id, which is taken before and after the command.
//
// One session finishes tasks whose check is `test -d .`, and one in a host without Logbook runs that command.
// They take turns. A time lasts from the scripted model's reply to its next request. The first pair is shown
// apart, and of the rest the median counts.
// The target is for OpenCode as it comes, with its snapshots. They take time on both sides, so it is also run without.
import { join } from "node:path"
import { runGit } from "../test/harness/git.ts"
import { write } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { call } from "../test/harness/model.ts"
import { inTurns, median } from "./measure.ts"

const COMMAND = "test -d ."
const PAIRS = 16
const FILES_IN_A_FOLDER = 100
const REPOSITORIES = [
  { name: "50,000 tracked files", files: 50_000, tracked: true },
  { name: "20,000 untracked files", files: 20_000, tracked: false },
]

async function timeCall(host, sessionID, reply) {
  let start
  let end
  const send = () => {
    start = performance.now()
    return reply
  }
  const stop = () => {
    end = performance.now()
    return "Done."
  }
  await host.run(sessionID, [send, stop])
  return end - start
}

async function measure(host, peer, { name, files, tracked }, atMost) {
  const directory = host.home.project(`project-${files}`)
  for (let file = 0; file < files; file++) {
    write(join(directory, `src/${Math.floor(file / FILES_IN_A_FOLDER)}/${file}.txt`), `File ${file}\n`)
  }
  if (tracked) {
    runGit(directory, "add", "--all")
    runGit(directory, "-c", "gc.auto=0", "commit", "--quiet", "--message=Files")
  }
  const [plain, planned] = [await peer.create({ directory }), await host.create({ directory })]
  // One task stays open, so that no call ends the plan.
  const tasks = Array.from({ length: PAIRS + 1 }, (_, index) => ({
    id: `T${index + 1}`,
    summary: `Step ${index + 1}`,
    status: "pending",
    check: COMMAND,
  }))
  await host.run(planned, [call("tasks", { tasks })])
  let finished = 0
  const [[, first], ...later] = await inTurns(PAIRS, [
    () => timeCall(peer, plain, call("shell", { command: COMMAND })),
    () => timeCall(host, planned, call("tasks", { done: `T${++finished}` })),
  ])
  const done = host.plan(planned).filter(({ status }) => status === "done").length
  if (done !== PAIRS) throw new Error(`${done} of ${PAIRS} checks passed.`)
  const [shell, check] = [0, 1].map((side) => median(later.map((pair) => pair[side])))
  return [
    { name: `${name}: the shell tool`, value: shell, unit: "ms" },
    { name: `${name}: the first check`, value: first, unit: "ms" },
    { name: `${name}: a later check`, value: check, unit: "ms" },
    { name: `${name}: a later check, against the shell tool`, value: check / shell, unit: "×", atMost },
  ]
}

export default async function checks() {
  const figures = []
  for (const snapshots of [true, false]) {
    const [host, peer] = [await startHost({ snapshots }), await startHost({ snapshots, plugin: false })]
    try {
      for (const { name, ...repository } of REPOSITORIES) {
        const named = { name: snapshots ? name : `${name}, no snapshots`, ...repository }
        figures.push(...(await measure(host, peer, named, snapshots ? 3 : undefined)))
      }
    } finally {
      await Promise.all([host.stop(), peer.stop()])
    }
  }
  return figures
}
