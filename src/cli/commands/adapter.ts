import type { Command } from "commander"
import { plain } from "../../common/text.ts"
import { binary, discover, launcher, match, name } from "../../sessions/index.ts"
import { examples } from "../options.ts"
import { print, printJSON } from "../output.ts"

export function addAdapter(program: Command): void {
  const adapter = program
    .command("adapter")
    .description("describe OpenCode to a session manager")
    .option("--json", "print JSON")
    .addHelpText("after", examples("logbook adapter --json", "logbook adapter match -- npx opencode-ai"))
    .action(({ json }: { json?: boolean }) => {
      const path = discover() ?? null
      if (json) return printJSON({ name, binary, available: path !== null, path, launcher })
      print([
        `Name       ${name}`,
        `Binary     ${binary}`,
        `Available  ${path ? `yes, at ${plain(path)}` : "no, it is not on PATH"}`,
        `Launcher   ${launcher.label} (${launcher.description}): ${launcher.command.join(" ")}`,
      ])
    })

  adapter
    .command("match")
    .description("exit 0 if a command line runs OpenCode, and 1 if not")
    .argument("<argv...>", "the command line, after --")
    .action((argv: string[]) => {
      printJSON(match(argv))
      process.exitCode = match(argv) ? 0 : 1
    })
}
