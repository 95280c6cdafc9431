// Is OpenCode there, and is it set up to load Logbook, once and without rivals?
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { discover, versionOf } from "../../sessions/program.ts"
import { type Finding, verdicts } from "./check.ts"
import { type Configs, configFolders, type Entry, foldersDownTo, globalFolder, readConfigs } from "./config.ts"

const PACKAGE = "opencode-logbook"
const REPLACED = ["opencode2-tasks", "opencode2-todo", "opencode-research-tracker"]

export function checkSetup(directory: string): Finding[] {
  const { finding, major } = checkOpenCode()
  const configs = readConfigs(directory)
  const ours = configs.server.filter(({ name }) => name.includes(PACKAGE))
  return [
    finding,
    ...configs.unreadable,
    checkPlugin(ours, configs, major),
    ...(ours[0] ? [checkTui(ours[0], configs, major)] : []),
    ...checkReplaced(configs),
    ...checkSkill(directory),
  ]
}

function checkOpenCode(): { finding: Finding; major?: number } {
  const { ok, problem } = verdicts("opencode")
  const binary = discover()
  if (!binary) return { finding: problem("OpenCode is not on PATH.", "Install it, or add its folder to PATH.") }
  const version = versionOf(binary)
  if (version) return { finding: ok(`OpenCode ${version} is at ${binary}.`), major: Number.parseInt(version, 10) }
  return {
    finding: problem(`${binary} does not tell its version.`, "Run it with --version to see why, or reinstall it."),
  }
}

function checkPlugin(ours: Entry[], { server }: Configs, major: number | undefined): Finding {
  const { ok, warning, problem } = verdicts("plugin")
  const loaded = ours.filter(({ key }) => major !== 1 || key === "plugin")
  const [first] = loaded
  if (!first && ours[0]) {
    return problem(
      `${ours[0].file} lists Logbook under "plugins", which OpenCode 1 ignores.`,
      'List it under "plugin".',
    )
  }
  if (!first) {
    const root = dirname(fileURLToPath(new URL("../../../package.json", import.meta.url)))
    const line = `"${major === 1 ? "plugin" : "plugins"}": [${JSON.stringify(root)}]`
    return problem("No config lists Logbook.", `Add ${line} to ${join(globalFolder(), "opencode.json")}.`)
  }
  const missing = loaded.find((entry) => entry.missing)
  if (missing) return problem(`${missing.file} lists ${missing.spec}, which does not exist.`, "Correct the path.")

  const listings = loaded.map(({ spec, file }) => `${spec} in ${file}`).join(", ")
  if (loaded.some(({ spec }) => spec !== first.spec))
    return problem(`Logbook is listed more than once: ${listings}.`, "Keep one.")
  const off = server.find(({ spec }) => spec === "-logbook" && major !== 1)
  if (off) return problem(`"-logbook" in ${off.file} turns Logbook off.`, "Remove that entry.")
  const last = loaded.at(-1)
  if (last?.options.enabled === false)
    return warning(`"enabled": false in ${last.file} turns Logbook off.`, "Remove that option.")
  // Once under each key is how one config serves both hosts.
  if (new Set(loaded.map(({ key }) => key)).size < loaded.length) {
    return warning(
      `Logbook is listed more than once: ${listings}.`,
      "Keep one, unless a project needs its own options.",
    )
  }
  return ok(`Logbook is listed once, in ${first.file}.`)
}

function checkTui({ spec }: Entry, { tui }: Configs, major: number | undefined): Finding {
  const { ok, problem } = verdicts("tui")
  const listed = tui.find(({ name, key, missing }) => key === "plugin" && name.includes(PACKAGE) && !missing)
  if (listed) return ok(`The sidebar is listed in ${listed.file}.`)
  if (major !== 1) return ok("OpenCode 2 loads the sidebar by itself.")
  const advice = `Add "plugin": [${JSON.stringify(spec)}] to ${join(globalFolder(), "tui.json")}.`
  return problem("No tui.json lists Logbook, so OpenCode 1 shows no sidebar.", advice)
}

function checkReplaced({ server, tui, dropped }: Configs): Finding[] {
  const { ok, problem } = verdicts("replaced")
  const installed = [...server, ...tui, ...dropped.map((file) => ({ name: basename(file), file }))]
  const findings = REPLACED.flatMap((rival) => {
    const files = new Set(
      installed.filter(({ name }) => name.includes(rival) && !name.startsWith("-")).map(({ file }) => file),
    )
    const advice = "Remove it: Logbook does its job, and the two would offer the same tools."
    return files.size > 0 ? problem(`${rival} is still installed, by ${[...files].join(" and ")}.`, advice) : []
  })
  return findings.length > 0 ? findings : [ok("None of the plugins that Logbook replaces is installed.")]
}

function checkSkill(directory: string): Finding[] {
  const { ok, warning } = verdicts("skill")
  const shared = [homedir(), ...foldersDownTo(directory)].flatMap((folder) => [
    join(folder, ".claude"),
    join(folder, ".agents"),
  ])
  const copies = [...new Set([...configFolders(directory), ...shared])]
    .flatMap((folder) => [join(folder, "skill", "task-planning"), join(folder, "skills", "task-planning")])
    .filter((folder) => existsSync(join(folder, "SKILL.md")))
  if (copies.length === 0) return [ok("There is no second copy of the task-planning skill.")]
  const advice = "Remove it, unless you mean to use it in place of the one that Logbook brings."
  return copies.map((folder) => warning(`There is a second task-planning skill in ${folder}.`, advice))
}
