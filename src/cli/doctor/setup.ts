// Is OpenCode installed and set up to load Logbook, with nothing beside it that does the same job?
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { isLogbook, readListings } from "../../app/config/listings.ts"
import { configPaths, foldersDownTo, type Major, majorOf } from "../../app/config/paths.ts"
import { discover, versionOf } from "../../sessions/program.ts"
import { checkCommands } from "./commands.ts"
import { type Finding, findingsOf } from "./finding.ts"
import { checkNotify } from "./notify.ts"
import { checkOptions } from "./options.ts"
import { checkPlugin, checkSidebar, type Setup, whyIgnored } from "./plugin.ts"
import { checkVersion } from "./version.ts"

const REPLACED = ["opencode2-tasks", "opencode2-todo", "opencode-research-tracker"]

export async function checkSetup(directory: string, testNotify = false): Promise<Finding[]> {
  const { finding: opencode, major } = checkOpenCode()
  const paths = configPaths(major, directory)
  const setup = { major, paths, ...readListings(paths, directory) }
  const { finding: plugin, loaded } = checkPlugin(setup)
  const listed = loaded ?? setup.server.find(isLogbook)
  return [
    opencode,
    ...setup.problems.map((message) => findingsOf("config").problem(message)),
    plugin,
    ...(loaded ? checkVersion(loaded.spec, major) : []),
    ...(listed ? [checkSidebar(setup)] : []),
    ...checkReplaced(setup),
    ...(loaded ? [checkCommands(setup, loaded)] : []),
    ...checkSkill(paths.folders, directory),
    ...(loaded ? checkOptions(loaded, paths, directory) : []),
    ...(await checkNotify(loaded, directory, testNotify)),
  ]
}

function checkOpenCode(): { finding: Finding; major: Major } {
  const { ok, problem } = findingsOf("opencode")
  const binary = discover()
  if (!binary)
    return { finding: problem("OpenCode is not on PATH.", "Install it, or add its folder to PATH."), major: 2 }
  const version = versionOf(binary)
  const finding = version
    ? ok(`OpenCode ${version} is at ${binary}.`)
    : problem(`${binary} does not tell its version.`, "Run it with --version to see why, or reinstall it.")
  return { finding, major: majorOf(version) }
}

export function checkReplaced({ server, terminal, major }: Setup): Finding[] {
  const { ok, problem } = findingsOf("replaced")
  const loaded = [...server, ...terminal].filter((each) => !each.spec.startsWith("-") && !whyIgnored(each, major))
  const findings = REPLACED.flatMap((replaced) => {
    const places = new Set(
      loaded.filter(({ name }) => name.includes(replaced)).map(({ key, source, spec }) => (key ? source : spec)),
    )
    const advice = "Remove it: Logbook does its job, and the two would offer the same tools and commands."
    return places.size > 0 ? problem(`${replaced} is still installed, by ${[...places].join(" and ")}.`, advice) : []
  })
  return findings.length > 0 ? findings : [ok("None of the plugins that Logbook replaces is installed.")]
}

function checkSkill(configFolders: string[], directory: string): Finding[] {
  const { ok, warning } = findingsOf("skill")
  const ofOtherAgents = [homedir(), ...foldersDownTo(directory)].flatMap((folder) => [
    join(folder, ".claude"),
    join(folder, ".agents"),
  ])
  const copies = [...new Set([...configFolders, ...ofOtherAgents])]
    .flatMap((folder) => [join(folder, "skill", "task-planning"), join(folder, "skills", "task-planning")])
    .filter((folder) => existsSync(join(folder, "SKILL.md")))
  if (copies.length === 0) return [ok("There is no second copy of the task-planning skill.")]
  const advice = "Remove it, unless you mean to use it in place of the one that Logbook brings."
  return copies.map((folder) => warning(`There is a second task-planning skill in ${folder}.`, advice))
}
