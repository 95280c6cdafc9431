import type { Command } from "commander"
import { PACKAGE } from "../../app/config/package.ts"
import { configPaths, type Major, majorOf } from "../../app/config/paths.ts"
import { plain } from "../../common/text.ts"
import { VERSION } from "../../common/version.ts"
import { examples } from "../options.ts"
import { paint, print, warn } from "../output.ts"
import { installFolder } from "../setup/plugin-folder.ts"

interface Flags {
  project?: boolean
}

export function addInstall(program: Command): void {
  program
    .command("install")
    .description("list the plugin in OpenCode's config, or update it to this command's version")
    .option("--project", "list it for this project, not for all")
    .addHelpText("after", examples("logbook install", "logbook install --project"))
    .action(async ({ project = false }: Flags) => {
      const { hostVersions, install } = await import("../setup/install.ts")
      const versions = hostVersions()
      const majors = versions.length > 0 ? [...new Set(versions.map(majorOf))] : [majorOf(undefined)]
      const { isNewCode, changed, listedIn, isGlobal } = await install(majors, process.cwd(), project)

      const isChanged = isNewCode || changed.length > 0
      const state = isChanged ? "is installed" : "was already installed"
      const hosts = versions.join(" and ") || "2"
      print([
        `${paint("green", "✓")} Logbook ${VERSION} ${state} for OpenCode ${hosts}.`,
        ...[...new Set([...listedIn, ...changed])].map(
          (file) => `  ${changed.includes(file) ? "Wrote" : "Listed in"} ${plain(file)}`,
        ),
        ...(isGlobal || project ? [] : ["That is not for all projects. For those, run this in another folder."]),
        ...(isChanged ? [takesEffect(majors)] : []),
      ])
      if (versions.length === 0) warn("OpenCode is not on PATH. If yours is version 1, run this again once it is.")
      await warnOfObstacles(majors[0] ?? 2)
    })
}

export function addUninstall(program: Command): void {
  program
    .command("uninstall")
    .description("take the plugin out of OpenCode's config; plans and research stay")
    .option("--project", "out of this project's config, not the global one")
    .action(async ({ project }: Flags) => {
      const { hostVersions, uninstall } = await import("../setup/install.ts")
      const found = hostVersions().map(majorOf)
      const majors: Major[] = found.length > 0 ? found : [2, 1]
      const { changed, left } = await uninstall(majors, process.cwd(), project ? "project" : "global")
      const none = `No ${project ? "config of this project" : "global config"} lists Logbook.`
      const rest = `Your plans and research stay. To remove the program too, run \`npm uninstall --global ${PACKAGE}\` and delete ${installFolder()}.`
      const lines = [
        ...(changed.length > 0 ? changed.map((file) => `Took Logbook out of ${file}`) : [none]),
        ...left.map((file) => `It is still listed in ${file}`),
        ...(project || left.length > 0 ? [] : [rest]),
      ]
      print(lines.map(plain))
    })
}

export function takesEffect(majors: readonly Major[]): string {
  return majors.includes(1) ? "Restart OpenCode 1 if it is running." : "A running OpenCode takes this up by itself."
}

/** What would keep the plugin from working, and is not ours to change. */
async function warnOfObstacles(major: Major): Promise<void> {
  const { readListings } = await import("../../app/config/listings.ts")
  const { checkPlugin } = await import("../doctor/plugin.ts")
  const { checkReplaced } = await import("../doctor/setup.ts")
  const paths = configPaths(major, process.cwd())
  const setup = { major, paths, ...readListings(paths, process.cwd()) }
  for (const { status, message, advice } of [checkPlugin(setup).finding, ...checkReplaced(setup)])
    if (status === "problem") warn(`${message} ${advice}`)
}
